"""The bundled proofs."""
