"""Random models, small enough to make in a test, in transformers' own format."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from treecall.models.engines.engine import Message, Prompt

CONTEXT = 512
TEMPLATE = (
    "{% for tool in tools or [] %}{{ tool.function.name }}{% endfor %}{% for message in messages %}"
    "<|im_start|>{{ message.content }}"
    "{% for call in message.tool_calls or [] %}{{ call.function.name }}"
    "{{ call.function.arguments | tojson }}{% endfor %}<|im_end|>"
    "{% endfor %}<|im_start|>"
)


def byte_tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {letter: number for number, letter in enumerate([*alphabet, "~~"])}
    backend = Tokenizer(models.BPE(vocabulary, [("~", "~")]))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    return backend


def tokenizer_for(text):
    """Knows the words of a text, so that prompts made of them are short."""
    backend = byte_tokenizer()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    backend.train_from_iterator([text], trainers.BpeTrainer(initial_alphabet=alphabet, show_progress=False))
    return backend


def build_model(folder, kind="Llama", backend=None, **options):
    """Unless another tokenizer is given, its tokens are bytes, and it writes only lower-case letters."""
    letters = None if backend else "abcdefghijklmnopqrstuvwxyz"
    backend = backend or byte_tokenizer()
    backend.add_special_tokens(["<|im_start|>", "<|im_end|>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<|im_end|>", chat_template=TEMPLATE
    )
    tokenizer.save_pretrained(folder)
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 4, "tie_word_embeddings": False}
    shape["max_position_embeddings"] = CONTEXT
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(tokenizer),
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.2,
        bos_token_id=None,
        pad_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
        **shape | options,
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config)
    if letters and not config.tie_word_embeddings:
        # With a logit of zero, no other token is ever the likeliest.
        others = sorted(set(range(len(tokenizer))) - set(tokenizer.convert_tokens_to_ids(list(letters))))
        model.lm_head.weight.data[others] = 0
    model.save_pretrained(folder)
    return folder


def adapter_for(folder, out, **options):
    import peft

    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    torch.manual_seed(1)
    settings = {"r": 4, "lora_alpha": 12, "target_modules": "all-linear", "init_lora_weights": False}
    peft.get_peft_model(model, peft.LoraConfig(**settings | options)).save_pretrained(out)
    return str(out)


def ask(text, **options):
    return Prompt((Message("user", text),), **options)


def greedy(folder, text, adapter=None):
    """What transformers itself writes."""
    tokenizer, model, tokens = _loaded(folder, text, adapter)
    return tokenizer.decode(model.generate(input_ids=tokens, max_new_tokens=8)[0, tokens.shape[1] :])


def log_chances(folder, text, adapter=None):
    """The prompt's tokens, and how likely transformers finds each token after them."""
    _, model, tokens = _loaded(folder, text, adapter)
    return tokens[0].tolist(), model(input_ids=tokens).logits[0, -1].log_softmax(-1).tolist()


def _loaded(folder, text, adapter):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    if adapter:
        import peft

        model = peft.PeftModel.from_pretrained(model, adapter)
    tokens = torch.tensor([tokenizer.encode(f"<|im_start|>{text}<|im_end|><|im_start|>")])
    return tokenizer, model, tokens
