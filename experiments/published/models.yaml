# How tables name the built-in models and their variants. `source` is the work that a model is, or is
# adapted from, and `adapter` is given where it is not the row's name. The other keys are those of
# `ModelName` in ece_bench/report/names.py.
models:
  bert-softmax: {label: BERT-Softmax, source: ece-devlin2019, colour: "#56b4e9", marker: "o"}
  bert-crf: {label: BERT-CRF, source: ece-du2020, colour: "#0072b2", marker: "s"}
  dmbert: {label: DMBERT, source: ece-wang2019, colour: "#009e73", marker: "D"}
  plmee: {label: PLMEE, source: ece-yang2019, colour: "#e69f00", marker: "^"}
  novel-tagging: {label: Novel-tagging, source: ece-zheng2017, colour: "#cc79a7", marker: "v"}
  casece: {label: CasECE, source: ece-wei2020, colour: "#882255", marker: "<"}
  pair-linking: {label: Pair-linking, source: ece-wang2020, colour: "#999933", marker: ">"}
  dualcor: {label: DualCor, source: ece-cui2022, colour: "#d55e00", marker: "P"}
  linear: {label: Linear, has_encoder: false, colour: "#888888", marker: "X"}
  pair-first: {label: PairFirst, colour: "#332288", marker: "p"}
  trigger-link: {label: TriggerLink, colour: "#cc0033", marker: "*"}
  mixed-ensemble: {label: Mixed models, colour: "#5d3a9b", marker: "H"}
  llm: {label: LLM, has_encoder: false, colour: "#222222", marker: "h"}
  seq2seq: {label: Seq2seq, has_encoder: false, colour: "#00a0b0", marker: "d"}
  dualcor-no-intra: {label: DualCor w/o Intra Cor, adapter: dualcor, colour: "#44aa99", marker: "o"}
  dualcor-no-inter: {label: DualCor w/o Inter Cor, adapter: dualcor, colour: "#aa4499", marker: "s"}
  dualcor-no-type-aware: {label: DualCor w/o type-aware encoding, adapter: dualcor, colour: "#6699cc", marker: "D"}
  dualcor-concatenation: {label: DualCor ϕ → Concatenation, adapter: dualcor, colour: "#117733", marker: "^"}
  dualcor-addition: {label: DualCor ϕ → Addition, adapter: dualcor, colour: "#c9a227", marker: "v"}
  dualcor-roberta-base: {label: DualCor RoBERTa-base, adapter: dualcor, colour: "#661100", marker: "<"}
  dualcor-roberta-large: {label: DualCor RoBERTa-large, adapter: dualcor, colour: "#ee6677", marker: ">"}
  dualcor-macbert: {label: DualCor MacBERT, adapter: dualcor, colour: "#444444", marker: "P"}
  dualcor-shared-prefix: {label: DualCor (shared prefix), adapter: dualcor, colour: "#8c6d31", marker: "X"}
  dualcor-literal: {label: DualCor (literal equations), adapter: dualcor, colour: "#7b68ee", marker: "p"}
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
  scite: SCITE
  phee: PHEE
summaries:
  ece-ccks: Chinese financial texts, with 39 event types
  causal-news: English news sentences, with untyped causes and effects
  scite: English sentences from SemEval-2010, with untyped causes and effects
  phee: English case reports on drugs, recast as treatments and their effects
encoders:
  google-bert/bert-base-chinese: BERT-base
  google-bert/bert-base-cased: BERT-base
  hfl/chinese-roberta-wwm-ext: RoBERTa-base
  hfl/chinese-roberta-wwm-ext-large: RoBERTa-large
  hfl/chinese-macbert-base: MacBERT-base
  google/flan-t5-small: Flan-T5-small
