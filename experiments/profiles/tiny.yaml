description: The small encoder over its own embeddings, with no download. For the demo and tests.
encoder:
  kind: scratch
  width: 64
  input_dropout: 0.1
  dropout: 0.05
training:
  epochs: 12
  min_steps: 300
  batch_size: 8
  learning_rate: 6.0e-3
  warmup: 0.06
  weight_decay: 0.01
  clip_norm: 5
  precision: float32  # too small to gain from bfloat16
  thresholds: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
