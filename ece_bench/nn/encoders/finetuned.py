"""The encoder of the `paper` profile: a pretrained model, fully fine-tuned."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ece_bench.nn.batching import INFERENCE_STEP, Batch, padded
from ece_bench.nn.encoders.base import Embedded, Encoded, Encoder, EncoderOptions
from ece_bench.nn.encoders.bert_attention import use_fast_attention
from ece_bench.nn.encoders.pretrained import Pretrained


class FinetunedEncoder(Encoder):
    """Encodes `[CLS] text [SEP]` or, with types, equation 1 of the DualCor paper:

    [CLS] e_1 [M_1] ... e_m [M_m] [SEP] t_1 ... t_n [SEP]
    """

    prefix: Tensor
    marker_indices: Tensor

    def __init__(
        self,
        pretrained: Pretrained,
        options: EncoderOptions,
        type_names: Sequence[Sequence[int]],
        window: int,
    ) -> None:
        super().__init__()
        self.model = pretrained.load_model()
        use_fast_attention(self.model)
        self.width = pretrained.config.hidden_size
        self.separator = pretrained.tokenizer.sep_token_id
        self.has_segments = options.types and getattr(pretrained.config, "type_vocab_size", 1) > 1
        self.first_position = pretrained.first_position
        self.prefix_positions = pretrained.positions - padded(window, INFERENCE_STEP) - 1

        prefix, indices = [pretrained.tokenizer.cls_token_id], []
        if options.types:
            markers = self._marker_ids(pretrained.tokenizer, len(type_names))
            if options.shared_prefix:
                self._init_markers_from_names(markers, type_names, prefix[0])
            for name, marker in zip(type_names, markers, strict=True):
                prefix += [marker] if options.shared_prefix else [*name, marker]
                indices.append(len(prefix) - 1)
            prefix.append(self.separator)
        self.register_buffer("prefix", torch.tensor(prefix), persistent=False)
        self.register_buffer("marker_indices", torch.tensor(indices).long(), persistent=False)
        embedding_width = self.model.get_input_embeddings().embedding_dim
        self.marks = (
            nn.Parameter(torch.randn(options.marks, embedding_width) * 0.02)
            if options.marks
            else None
        )

    def embed(self, batch: Batch) -> Embedded:
        ends = batch.mask.sum(1, keepdim=True)
        text = functional.pad(batch.ids, (0, 1)).scatter(1, ends, self.separator)
        return Embedded(torch.cat([self.prefix.expand(len(text), -1), text], 1), batch.mask)

    def forward(self, texts: Embedded, marks: Tensor | None = None) -> Encoded:
        ids, mask = texts
        prefix_length = len(self.prefix)
        vectors = self.model.get_input_embeddings()(ids)
        if marks is not None and self.marks is not None:
            marked = (marks @ self.marks).expand(-1, mask.shape[1], -1) * mask[..., None]
            vectors = vectors + functional.pad(marked, (0, 0, prefix_length, 1))
        positions = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        # An integer mask, as tokenizers give: DeBERTa fails on a boolean one.
        inputs = {"attention_mask": functional.pad(mask, (prefix_length + 1, 0), value=True).long()}
        if self.has_segments:
            inputs["token_type_ids"] = (positions >= prefix_length).long()
        if prefix_length > self.prefix_positions:
            inputs["position_ids"] = self._wrapped_positions(positions)
        states = self.model(inputs_embeds=vectors, **inputs).last_hidden_state
        return Encoded(states[:, prefix_length:-1], states[:, self.marker_indices])

    def _wrapped_positions(self, positions: Tensor) -> Tensor:
        """Return position ids in which an overlong prefix wraps around, so no type is dropped."""
        prefix_length, room = len(self.prefix), self.prefix_positions
        in_prefix, in_text = positions % room, positions - prefix_length + room
        return self.first_position + torch.where(positions < prefix_length, in_prefix, in_text)

    def _marker_ids(self, tokenizer: Any, count: int) -> list[int]:
        """Return `count` token ids: `[unused1]` onwards, then new rows of the embedding table."""
        vocabulary = tokenizer.get_vocab()
        names = (f"[unused{number}]" for number in range(1, count + 1))
        markers = [vocabulary[name] for name in names if name in vocabulary]
        if missing := count - len(markers):
            size = self.model.get_input_embeddings().num_embeddings
            self.model.resize_token_embeddings(size + missing, mean_resizing=False)
            markers += range(size, size + missing)
        return markers

    @torch.no_grad()
    def _init_markers_from_names(
        self, markers: Sequence[int], names: Sequence[Sequence[int]], cls_id: int
    ) -> None:
        """Set each marker's embedding from the mean-pooled encoding of its type's name."""
        rows = [torch.tensor([cls_id, *name[:32], self.separator]) for name in names]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
        mask = ids >= 0
        states = self.model(ids.clamp(min=0), attention_mask=mask.long()).last_hidden_state
        pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        # Centred and scaled, so that they differ from each other as much as embeddings do.
        table = self.model.get_input_embeddings().weight
        directions = functional.normalize(pooled - pooled.mean(0))[:, : table.shape[1]]
        table[list(markers)] = directions * table.norm(dim=1).mean()
