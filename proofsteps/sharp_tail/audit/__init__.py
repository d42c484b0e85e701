"""The learner as running code, and the audits that try it. No step of the argument rests on any of this."""
