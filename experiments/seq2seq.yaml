description: FLAN-T5-small, fine-tuned to write out the pairs of SCITE.
dataset: scite
profile: compact
seeds: 2
# A pretrained model needs fewer epochs than the profile's small encoder, and each costs more.
overrides:
  training:
    epochs: 5
    patience: null
    schedule: linear
    warmup: 0.05
    average_epochs: 0
models:
  - seq2seq
