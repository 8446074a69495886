description: "Tables 2 and 7: DualCor and its five ablations."
dataset: ece-ccks
profile: compact
seeds: 3
models:
  - dualcor
  - {name: dualcor-no-intra, adapter: dualcor, settings: {intra: false}}
  - {name: dualcor-no-inter, adapter: dualcor, settings: {inter: false}}
  - {name: dualcor-no-type-aware, adapter: dualcor, settings: {type_aware: false}}
  - {name: dualcor-concatenation, adapter: dualcor, settings: {fusion: concatenation}}
  - {name: dualcor-addition, adapter: dualcor, settings: {fusion: addition}}
