"""SmolLM2-135M-Instruct, served by llama.cpp on the loopback address."""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

import arena

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# It is far too weak to keep to a format by itself.
GRAMMAR = r"root ::= \"Move: \" (\"Pass\" | \"Bet\")"


def write_gguf(folder, path):
    gguf, tensors = pytest.importorskip("gguf"), pytest.importorskip("safetensors.torch")
    config, words, chat = (
        json.loads((folder / f"{it}.json").read_text())
        for it in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer, layers = gguf.GGUFWriter(path, "llama"), config["num_hidden_layers"]
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary, added = words["model"]["vocab"], {it["id"] for it in words["added_tokens"]}
    merges = words["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([3 if it in added else 1 for it in range(len(vocabulary))])
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in tensors.load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # from two halves of a head to alternating rows
            values = (
                values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        kind = "float16" if values.ndim > 1 else "float32"
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values.astype(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def is_ready(port):
    with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
        return True


@pytest.fixture
def server():
    if shutil.which("llama-server") is None:
        pytest.skip("llama.cpp is not installed")
    hub = pytest.importorskip("huggingface_hub")
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        folder = Path(hub.hf_hub_download(MODEL, name)).parent
    write_gguf(folder, "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = f"llama-server -m model.gguf --host 127.0.0.1 --port {port} -c 2048 -np 2 -t 1".split()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_ready(port):
                assert process.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            Path("model.gguf").unlink()


@pytest.mark.slow
def test_its_games_are_played_stored_replayed_and_verified(server):
    common = f'model="smol", base_url="{server}", max_tokens=12'
    held = f'held=llm({common}, settings={{"grammar": "{GRAMMAR}"}})'
    terms = {"game": "openspiel:kuhn_poker", "cohort": "probe:2", "concurrency": 2}
    rows = arena.tournament(held, f"free=llm({common})", "random", **terms).standings.policies
    charges = {it.label: it.charges for it in rows}
    assert charges["held"]["tokens"] > 50 and charges["held"]["bad_answers"] == 0
    assert charges["free"]["bad_answers"] > 0
    assert len(list(arena.export())) == 12 and arena.verify(sample=1).passed
    words = [sys.executable, "-Pm", "arena", "replay", "--policy", "held", "--policy", "random"]
    shown = subprocess.check_output(words, text=True)
    assert "The game is Kuhn Poker" in shown and "reply 1: Move: " in shown
    Path("long.txt").write_text("Think it over. " * 2000)
    with pytest.raises(arena.InputError, match=r"HTTP 400.*context"):
        arena.match(f'llm({common}, prompt="long.txt")', "random", **terms)
