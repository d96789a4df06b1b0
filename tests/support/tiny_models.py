"""Tiny random language models, and a tokeniser for them."""

WORDS = ["<unk>", "<s>", "</s>", "sun", "set", "sunset", "rise", " ", "\n", *"abcdefghuser:"]
SIZES = {
    "vocab_size": len(WORDS),
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "initializer_range": 0.5,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
LLAMA_LIKE = {"intermediate_size": 32, "num_key_value_heads": 1, "max_position_embeddings": 256}
LONGROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}


def tokenizer(marks="<s> $A", template=None):
    from tokenizers import Tokenizer, models, processors
    from transformers import PreTrainedTokenizerFast

    toy = Tokenizer(models.Unigram([(word, -1.0) for word in WORDS], 0))
    toy.post_processor = processors.TemplateProcessing(
        single=marks, special_tokens=[("<s>", 1), ("</s>", 2)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=toy, bos_token="<s>", eos_token="</s>", chat_template=template
    )


def tiny(kind="llama", **options):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SIZES | (LLAMA_LIKE if kind == "llama" else {}) | options)
    return AutoModelForCausalLM.from_config(config).eval()


def watch(model):
    """The input of each pass from now on."""
    passes = []
    model.register_forward_pre_hook(
        lambda _, __, given: passes.append(given["input_ids"].tolist()), with_kwargs=True
    )
    return passes


def letters(draw, length):
    return "".join(draw.choices("abcdefgh", k=length))
