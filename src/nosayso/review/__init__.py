"""An adversarial review by a model that did not do the work. `run.review` is the way in."""
