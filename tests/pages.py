"""Random pages with headings, lists and tables, and their windows, for property tests."""

from reflectnet import parse
from reflectnet.config import WindowConfig
from reflectnet.windows.slicing import Slicer
from reflectnet.windows.tokens import Excerpt

WORDS = ["the", "Rotterdam", "1932,", "(bridge)", "\u200b"]


def random_document(rng):
    def words(most):
        return " ".join(["a", *rng.choices(WORDS, k=rng.randrange(most))])

    blocks = [
        lambda: words(12),
        lambda: f"{'#' * rng.randint(1, 3)} {words(3)}",
        lambda: "\n".join(f"- {words(4)}" for _ in range(3)),
        lambda: "| Line | Fare |\n|---|---|\n" + "\n".join(f"| {words(3)} | {words(2)} |" for _ in range(3)),
    ]
    return parse("\n\n".join(rng.choice(blocks)() for _ in range(rng.randint(1, 5))), "markdown")


def random_windows(rng, tokenizer):
    """A random page's tokens and all its windows, whose edges often cut words and passages."""
    excerpt = Excerpt(tokenizer.question("when"), tokenizer.document(random_document(rng)))
    slicer = Slicer(
        WindowConfig(length=rng.randrange(24, 64), step=rng.randrange(15, 40), max_answer=4), tokenizer.pair
    )
    count = slicer.layout(len(excerpt.question), len(excerpt.document.ids)).total
    return excerpt.document, [slicer.window(excerpt, index) for index in range(count)]
