import pytest

from reflectnet.datasets import nq
from reflectnet.documents import text
from reflectnet.documents.annotation import Span
from reflectnet.windows import tokenizer as module
from tests.builders import backend, example, word_tokenizer

KINDS = ["wordpiece", "bytes", "unigram"]


@pytest.mark.parametrize("kind", KINDS)
def test_word_by_word_equals_the_whole_text_in_the_encoders_pair_format(kind):
    tokenizer = word_tokenizer(kind)
    tokens = tokenizer.document(example("<H1> Tide </H1> <P> The bridge opened in 1932 . </P>").document)
    pair = tokenizer.pair
    expected = backend(kind).encode("When did it open?", " Tide ¶ The bridge opened in 1932 .")
    assert [
        *pair.before,
        *tokenizer.question("when did it open"),
        *pair.between,
        *tokens.ids,
        *pair.after,
    ] == expected.ids
    assert pair.document_segment == expected.type_ids[-1]


@pytest.mark.parametrize("kind", KINDS)
def test_literal_special_tokens_are_ordinary_text(kind):
    literal = "[SEP] [CLS] </s> <mask> <pad>"
    tokens = word_tokenizer(kind).document(example(f"<P> {literal} </P>").document)
    unknown = 1 if kind == "wordpiece" else 3
    assert {*word_tokenizer(kind).question(literal), *tokens.ids} & set(range(5)) <= {unknown}
    assert set(tokens.words) >= {1, 2, 3, 4, 5}


@pytest.mark.parametrize("kind", ["bytes", "unigram"])
def test_a_space_is_read_only_where_the_source_has_one(kind):
    tokens = word_tokenizer(kind).document(text.document("opened in\n1932, by tram."))
    assert backend(kind).decode(tokens.ids[tokens.words > 0].tolist()).strip() == "in 1932, by tram."


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_with_no_subwords_shifts_nothing(kind):
    tokens = word_tokenizer(kind).document(example("<P> a \u200b  \u00a0 \ufeff bridge </P>").document)
    start, end = tokens.to_subwords(Span(6, 7))
    assert set(tokens.words) == {0, 1, 6}
    assert tokens.to_words(start, end) == Span(6, 7)


def test_the_model_is_told_where_paragraphs_tables_and_lists_begin():
    source = '<P> a </P> <Table> <Tr> <Td_colspan="2"> b </Td> </Tr> </Table> <Ul> <Li> c </Li> </Ul>'
    candidates = [nq.RawCandidate(0, 3), nq.RawCandidate(3, 10), nq.RawCandidate(4, 9, False), nq.RawCandidate(10, 15)]
    tokens = word_tokenizer().document(nq.document(source, candidates, None))
    assert backend("bytes").decode(tokens.ids.tolist()) == " ¶ a ¶ table b ¶ list c"
    assert [backend("bytes").decode(tokens.ids[a:b].tolist()) for a, b in tokens.passages] == [" a", " b", " c"]


def test_a_capital_and_a_question_mark_change_nothing():
    questions = [word_tokenizer().question(q).tolist() for q in ("who is it", " Who is it ? ")]
    assert questions[0] == questions[1]


def test_forgetting_remembered_words_changes_nothing(monkeypatch):
    item = example("<P> The bridge opened in 1932 . </P>")
    expected = word_tokenizer().document(item.document).ids.tolist()
    monkeypatch.setattr(module, "_MAX_REMEMBERED_WORDS", 2)
    tokenizer = word_tokenizer()
    assert tokenizer.document(item.document).ids.tolist() == tokenizer.document(item.document).ids.tolist() == expected


@pytest.mark.parametrize("kind", KINDS)
def test_the_word_that_opens_a_text_is_split_as_the_tokenizer_does_it(kind):
    tokens = word_tokenizer(kind).document(text.document("The bridge"))
    expected = backend(kind).encode("The bridge", add_special_tokens=False).ids
    assert tokens.ids[tokens.passages[0, 0] :].tolist() == expected


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_start_of_an_enormous_word_is_read_and_it_is_not_remembered(kind):
    tokenizer = word_tokenizer(kind)
    start, whole = (f"{'0f' * count} opened {'a1' * count}" for count in (50, 50_000))
    assert (
        tokenizer.document(text.document(whole)).ids.tolist() == tokenizer.document(text.document(start)).ids.tolist()
    )
    assert tokenizer.question(whole).tolist() == tokenizer.question(start).tolist()
    assert all(len(word) <= 100 for words in tokenizer._remembered.values() for word in words)
