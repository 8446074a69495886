description: An ensemble of TriggerLink, Pair-linking and CasECE on SCITE.
dataset: scite
profile: compact
seeds: 3
models:
  - mixed-ensemble
