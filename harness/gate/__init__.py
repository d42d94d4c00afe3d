"""The regression gate: baselines, the check against one, and its outputs."""
