"""The claim language: immutable terms, the parser and the printers."""
