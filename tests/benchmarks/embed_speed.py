"""Times `graphwright embed` beside gensim on one thread, and has gensim load the result.

Needs numpy and gensim. From the project's root: python tests/benchmarks/embed_speed.py
"""

import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

PROGRAM = "build/graphwright"
LINES, WORDS_PER_LINE, VOCABULARY, EPOCHS, ROUNDS = 40_000, 25, 30_000, 2, 2


def write_text(path: Path) -> None:
    """Words as frequent as Zipf's law has them."""
    shares = 1 / np.arange(1, VOCABULARY + 1)
    words = np.random.default_rng(0).choice(VOCABULARY, (LINES, WORDS_PER_LINE), p=shares / shares.sum())
    path.write_text("".join(" ".join(f"w{word}" for word in line) + "\n" for line in words))


def our_seconds(text: Path, method: str, uses_tree: bool) -> float:
    """The whole program, with reading the text and writing the vectors."""
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run([PROGRAM, "embed", text, "--method", method, "--epochs", str(EPOCHS), "-o", text.with_suffix(".vec"),
                    *(["--hierarchical-softmax"] if uses_tree else [])], check=True, capture_output=True)
    return used() - before


def gensim_seconds(text: Path, method: str, uses_tree: bool) -> float:
    """Training alone, from the file, which is its quickest way."""
    model = Word2Vec(sg=int(method == "skip-gram"), hs=int(uses_tree), negative=0 if uses_tree else 5, workers=1)
    model.build_vocab(corpus_file=str(text))
    before = time.process_time()
    model.train(corpus_file=str(text), total_words=model.corpus_total_words, epochs=EPOCHS)
    seconds = time.process_time() - before
    ours = KeyedVectors.load_word2vec_format(text.with_suffix(".vec"))
    if set(ours.index_to_key) != set(model.wv.index_to_key):
        raise SystemExit("the vocabularies differ")
    return seconds


def compare(text: Path, method: str, uses_tree: bool) -> None:
    rounds = [(our_seconds(text, method, uses_tree), gensim_seconds(text, method, uses_tree)) for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds))
    print(f"{method}, {'hierarchical softmax' if uses_tree else 'negative sampling'}: "
          f"{LINES * WORDS_PER_LINE * EPOCHS / ours:,.0f} words/s, {theirs / ours:.2f} times gensim's")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_text(Path(folder) / "text.txt")
        for name in ("skip-gram", "cbow"):
            for tree in (False, True):
                compare(Path(folder) / "text.txt", name, tree)
