description: "What DualCor's shared type prefix costs in accuracy. Meant for a GPU."
dataset: ece-ccks
profile: paper
seeds: 1
models:
  - {name: dualcor-shared-prefix, adapter: dualcor, settings: {shared_prefix: true}}
