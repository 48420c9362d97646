"""Tools around the models: suggestions, audits, distillation and learning curves."""
