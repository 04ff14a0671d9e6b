"""From a claim to a verdict: refute, prove, find the missing condition, find the fix."""
