description: "Table 5: DualCor on four pretrained encoders, all fine-tuned. Meant for a GPU."
dataset: ece-ccks
profile: paper
seeds: 3
# The paper gives no exact names for the last three.
models:
  - dualcor
  - {name: dualcor-roberta-base, adapter: dualcor, encoder: hfl/chinese-roberta-wwm-ext}
  - {name: dualcor-roberta-large, adapter: dualcor, encoder: hfl/chinese-roberta-wwm-ext-large}
  - {name: dualcor-macbert, adapter: dualcor, encoder: hfl/chinese-macbert-base}
