"""Many repositories at once, and the policy that they share."""
