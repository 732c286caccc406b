import pytest

from reflectnet.reading.language import is_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Wie lange ist die Kündigungsfrist?",
        "Quand le pont a-t-il été ouvert ?",
        "¿Cuál es el plazo de preaviso?",
        "Qual è il periodo di preavviso?",
        "Hoe lang is de opzegtermijn?",
        "Jak dlouhá je výpovědní lhůta?",
        "Какой срок уведомления?",
        "通知期是多久",
        "नोटिस अवधि कितनी है?",
        "Der Mieter kann den Vertrag mit einer Frist von drei Monaten kündigen. Die Miete wird am Ersten gezahlt.",
    ],
)
def test_a_sentence_in_another_language_is_foreign(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "notice period",
        "van door die size per ton",
        "Banco de la Nación fees",
        "Café de la Paix opening hours",
        "Ludwig van der Rohe, Zoë Müller, José García",
        "王小明 salary",
        "Who signed for 株式会社東京電力?",
        "What does 'je ne sais quoi' mean in the style guide?",
        "Is MIT or EU law used?",
        "| Name | City |\n| Иван Петров | Москва |\n| Søren Møller | Århus |",
        "for (var i = 0; i < n; i++) { y = os.min(x, e); se += el.et; }",
        "du -sh /var/log | sort; vi /etc/os-release",
        "\u03b1 = 0.5, \u03b2 = 2, 10 µs",
    ],
)
def test_keywords_names_tables_and_code_are_not_foreign(text):
    assert not is_foreign(text)


def test_the_command_says_that_a_question_is_not_english(command, tiny_model, tmp_path):
    (file := tmp_path / "bridge.txt").write_text("The bridge was opened in 1932.")
    printed = command("ask", "Wann wurde die Brücke eröffnet?", file, "--model", tiny_model).out
    assert "The question does not seem to be in English" in printed and "The cited text" not in printed
