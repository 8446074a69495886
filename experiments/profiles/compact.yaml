description: BERT frozen and cached, with a small trained encoder above it. Runs on a laptop.
first_segment: true
encoder:
  kind: frozen
  layers: [-5, -3, -1]
  width: 256
  input_dropout: 0.2
  dropout: 0.15
training:
  epochs: 40  # a cap
  patience: 4
  average_epochs: 2
  min_steps: 400
  batch_size: 16
  learning_rate: 1.5e-3
  schedule: constant
  warmup: 0.7
  weight_decay: 0.01
  clip_norm: 5
  thresholds: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
