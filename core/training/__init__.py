"""Fine-tuning a detector: examples in, a folder that `--model` accepts out."""
