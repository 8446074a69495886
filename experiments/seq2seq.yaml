description: FLAN-T5-small, fine-tuned to write out the pairs of SCITE.
dataset: scite
profile: compact
seeds: 2
# A pretrained model needs fewer epochs than the profile's small encoder, and each costs more.
overrides:
  training:
    epochs: 4
    patience: null
    warmup: 0.25
    average_epochs: 1
models:
  - seq2seq
