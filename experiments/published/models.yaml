# How tables name the built-in models and their variants. `source` is the work that a model is, or is
# adapted from, and `adapter` is given where it is not the row's name.
models:
  bert-softmax: {label: BERT-Softmax, source: ece-devlin2019}
  bert-crf: {label: BERT-CRF, source: ece-du2020}
  dmbert: {label: DMBERT, source: ece-wang2019}
  plmee: {label: PLMEE, source: ece-yang2019}
  novel-tagging: {label: Novel-tagging, source: ece-zheng2017}
  casece: {label: CasECE, source: ece-wei2020}
  pair-linking: {label: Pair-linking, source: ece-wang2020}
  dualcor: {label: DualCor, source: ece-cui2022}
  linear: {label: Linear, has_encoder: false}
  pair-first: {label: PairFirst}
  dualcor-no-intra: {label: DualCor w/o Intra Cor, adapter: dualcor}
  dualcor-no-inter: {label: DualCor w/o Inter Cor, adapter: dualcor}
  dualcor-no-type-aware: {label: DualCor w/o type-aware encoding, adapter: dualcor}
  dualcor-concatenation: {label: DualCor ϕ → Concatenation, adapter: dualcor}
  dualcor-addition: {label: DualCor ϕ → Addition, adapter: dualcor}
  dualcor-roberta-base: {label: DualCor RoBERTa-base, adapter: dualcor}
  dualcor-roberta-large: {label: DualCor RoBERTa-large, adapter: dualcor}
  dualcor-macbert: {label: DualCor MacBERT, adapter: dualcor}
  dualcor-shared-prefix: {label: DualCor (shared prefix), adapter: dualcor}
  dualcor-literal: {label: DualCor (literal equations), adapter: dualcor}
# By key in ece-bench.bib.
sources:
  ece-cui2022: Cui et al., 2022
  ece-devlin2019: Devlin et al., 2019
  ece-du2020: Du and Cardie, 2020
  ece-wang2019: Wang et al., 2019
  ece-wang2020: Wang et al., 2020
  ece-wei2020: Wei et al., 2020
  ece-yang2019: Yang et al., 2019
  ece-zheng2017: Zheng et al., 2017
datasets:
  ece-ccks: ECE-CCKS
  causal-news: Causal News Corpus
encoders:
  google-bert/bert-base-chinese: BERT-base
  google-bert/bert-base-cased: BERT-base
  hfl/chinese-roberta-wwm-ext: RoBERTa-base
  hfl/chinese-roberta-wwm-ext-large: RoBERTa-large
  hfl/chinese-macbert-base: MacBERT-base
