description: BERT, all fine-tuned, as in the paper. Meant for a GPU.
encoder:
  kind: finetuned
training:
  epochs: 10
  batch_size: 8
  learning_rate: 3.0e-5  # the paper's; the authors' code has 5e-5
  # The paper tuned its 0.5 on dev, for DualCor. Here every model tunes its own.
  thresholds: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
  # The paper is silent on these three, so they follow the authors' code.
  warmup: 0.1
  weight_decay: 0.01
  clip_norm: 5
