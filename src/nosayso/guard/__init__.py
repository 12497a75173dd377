"""The guard: what a call would destroy, whether that may be, and the way back."""
