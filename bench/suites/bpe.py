"""bpe and encode against Hugging Face's tokenizers, tiktoken and gigatoken."""

import json
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from bench.harness import Bench, Command, Table, cached, python, quern, require, run, scratch, summary
from bench.suites.vocab import corpus

SIZE = 32_768
SIZES = {"258 MB": 1, "1 GB": 4, "4 GB": 16}

# Takes its pre-tokenizer from Quern's file, and nothing else.
TRAIN_TOKENIZERS = """
import glob, sys
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
tokenizer = Tokenizer(models.BPE())
tokenizer.pre_tokenizer = Tokenizer.from_file(sys.argv[3]).pre_tokenizer
trainer = trainers.BpeTrainer(
    vocab_size=int(sys.argv[2]), initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False)
tokenizer.train(glob.glob(sys.argv[1] + '/*'), trainer)
tokenizer.save(sys.argv[4])
"""

TRAIN_GIGATOKEN = """
import glob, sys, gigatoken
files = gigatoken.TextFileSource(glob.glob(sys.argv[1] + '/*'))
print(len(gigatoken.train_bpe(files, int(sys.argv[2]), [])[0]))
"""

# The peers get long documents, on which they are quickest, and only count their ids.
BATCHES = """
import glob, sys
def batches():
    for name in glob.glob(sys.argv[1] + '/*'):
        with open(name, encoding='utf-8', newline='') as file:
            while batch := [text for _ in range(64) if (text := file.read(1 << 16) + file.readline())]:
                yield batch
"""

ENCODE_TOKENIZERS = f"""{BATCHES}
sys.path.insert(0, sys.argv[3])
from tokenizers import Tokenizer
tokenizer = Tokenizer.from_file(sys.argv[2]).compile()
print(sum(len(each) for batch in batches() for each in tokenizer.encode_batch(batch, add_special_tokens=False)))
"""

ENCODE_TIKTOKEN = f"""{BATCHES}
import json, os, tiktoken
from tiktoken_ext.openai_public import r50k_pat_str
visible = [byte for byte in range(256) if chr(byte).isprintable() and byte != 32]
hidden = [byte for byte in range(256) if byte not in visible]
byte_of = {{chr(byte): byte for byte in visible}} | {{chr(256 + i): byte for i, byte in enumerate(hidden)}}
vocabulary = json.load(open(sys.argv[2]))['model']['vocab']
ranks = {{bytes(map(byte_of.get, token)): rank for token, rank in vocabulary.items()}}
encoding = tiktoken.Encoding('gpt2', pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens={{}})
encode = lambda batch: encoding.encode_ordinary_batch(batch, num_threads=os.cpu_count())
print(sum(len(ids) for batch in batches() for ids in encode(batch)))
"""

ENCODE_GIGATOKEN = """
import glob, sys, awkward, gigatoken
files = gigatoken.TextFileSource(glob.glob(sys.argv[1] + '/*'))
print(awkward.sum(awkward.num(gigatoken.Tokenizer(sys.argv[2]).encode_files(files))))
"""


def bpe(source: Path, output: Path, pattern: str) -> Command:
    return quern(
        "bpe", "--input", source, "--size", SIZE, "--pattern", pattern, "--output", output, "--overwrite"
    )


def training(bench: Bench) -> Table:
    """gigatoken trains with GPT-2's pattern, and on whole files, so its merges differ a little."""
    rows = []
    for size in ("258 MB", "1 GB"):
        source, output = corpus(SIZES[size]), scratch("bpe")
        timings = bench.in_turn(
            {"Quern": bpe(source, output, "gpt2"), "gigatoken": python(TRAIN_GIGATOKEN, source, SIZE)}
        )
        learned = {int(timings["gigatoken"].stdout.split()[-1]), summary(output)["vocabulary_size"]}
        require(learned == {SIZE}, "the size")
        for name, each in timings.items():
            rows.append([size, name, each.seconds, each.peak_mb, each.seconds / timings["Quern"].seconds])
    return Table("Training 32,768 tokens", ["Text", "Program", "Seconds", "Peak MB", "Times Quern's"], rows)


def same_merges(_: Bench) -> Table:
    """One run of each, since the peer takes minutes."""
    rows = []
    for size, pattern in (("258 MB", "gpt2"), ("258 MB", "llama3"), ("258 MB", "o200k"), ("1 GB", "o200k")):
        source, output, theirs = corpus(SIZES[size]), scratch("bpe"), scratch("tokenizers")
        ours = output / "export/tokenizer.json"
        quick = run(bpe(source, output, pattern))
        slow = run(python(TRAIN_TOKENIZERS, source, SIZE, ours, theirs))
        models = [json.loads(file.read_bytes())["model"] for file in (ours, theirs)]
        require(all(models[0][part] == models[1][part] for part in ("vocab", "merges")), "the merges")
        rows.append([size, pattern, quick.seconds, slow.seconds, slow.seconds / quick.seconds])
    header = ["Text", "Pattern", "Quern, s", "tokenizers 0.23, s", "Times Quern's"]
    return Table("The same merges as tokenizers", header, rows)


def encoding(bench: Bench) -> Table:
    gpt2 = hf_hub_download("openai-community/gpt2", "tokenizer.json")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "tokenizers==1.0.1", "--target"]
    tokenizers_1 = cached("tokenizers-1.0", lambda folder: run([*pip, folder]))
    rows = []
    for size in ("1 GB", "4 GB"):
        source, output = corpus(SIZES[size]), scratch("shards")
        shards = ["--export", "megatron", "--no-tokens", "--overwrite"]
        sides = {
            "Quern": quern("encode", "--input", source, "--vocab", gpt2, *shards, "--output", output),
            "tokenizers 1.0": python(ENCODE_TOKENIZERS, source, gpt2, tokenizers_1),
        }
        if size == "1 GB":  # At 4 GB one takes minutes, and the other 20 GB of memory.
            sides["tiktoken"] = python(ENCODE_TIKTOKEN, source, gpt2)
            sides["gigatoken"] = python(ENCODE_GIGATOKEN, source, gpt2)
        timings = bench.in_turn(sides)
        written = sum(file.stat().st_size for file in output.glob("export/megatron/*.bin")) // 2
        for name, each in timings.items():
            # In a long document, the whitespace on both sides of a line's end can be one token.
            require(name == "Quern" or 0.99 < int(each.stdout) / written <= 1.01, f"{name}'s tokens")
            rows.append([size, name, each.seconds, each.peak_mb, each.seconds / timings["Quern"].seconds])
    header = ["Text", "Program", "Seconds", "Peak MB", "Times Quern's"]
    return Table("Encoding with GPT-2's tokenizer", header, rows)


BENCHMARKS = [training, same_merges, encoding]
