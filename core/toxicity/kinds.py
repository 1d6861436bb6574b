"""The kinds of abuse that a detector scores beside rudeness itself."""

ABUSE = ("insult", "threat", "sexual", "identity_attack")
"""What a rude message does. Its top kind is the highest of these."""
KINDS = (*ABUSE, "profanity", "severe")
"""The last two say how it is put. Friendly swearing is profanity, and still not rude."""
