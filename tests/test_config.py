import pytest

from treecall.config import Budget, load_config, parse_config
from treecall.errors import ConfigError

SOURCE = "sources:\n  - name: shop\n    openapi: shop.yaml\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "treecall.yaml").write_text(text, encoding=encoding)
        return load_config(tmp_path / "treecall.yaml")

    return load


def test_paths_start_at_the_file(load, tmp_path):
    config = load(SOURCE)

    assert config.sources[0].openapi == str(tmp_path / "shop.yaml")
    assert config.data_dir == tmp_path / ".treecall"


def test_a_variable_is_a_value_and_never_yaml(load, monkeypatch):
    monkeypatch.setenv("TOKEN", "a: [b} #c")
    config = load(SOURCE + '    auth: {bearer: "${TOKEN}"}\n    timeout: ${SECONDS_UNSET:-5}')

    assert config.sources[0].auth.bearer.get_secret_value() == "a: [b} #c"
    assert config.sources[0].timeout == 5
    assert "[b}" not in repr(config)


def test_the_embedded_model_gets_more_time_unless_told_otherwise(load):
    assert load("model: {url: 'http://127.0.0.1:8000/v1'}").budget == Budget()
    assert load("model:\nbudget: {depth: 3}").budget.seconds > Budget().seconds
    assert load("budget: {seconds: 5}").budget.seconds == 5


def test_a_request_overrides_only_the_limits_that_it_names():
    assert Budget(depth=3, seconds=9).overridden_by(Budget(depth=8)) == Budget(seconds=9)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(load, encoding):
    assert load(SOURCE.replace("\n", "\r\n"), encoding).sources[0].name == "shop"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sorces: []", "unknown key `sorces`; did you mean `sources`?"),
        ("a: [\nb: }", "line 2 is not valid YAML"),
        ("planner: react\nplanner: dfsdt", "line 2 is not valid YAML: the key `planner` is given twice"),
        ("# nothing", "is empty"),
        (SOURCE + "    base_url: http://127.0.0.1/?key=1", "cannot have a query"),
        ("- a", "expected keys and values"),
        ("sources: {name: a}", "sources: expected a list"),
        ("model: {url: 'localhost:8000'}", "model.url: write a full URL"),
        (
            SOURCE + "    writes: maybe",
            "sources[0].writes: Input should be 'allow', 'requested', 'ask' or 'deny'",
        ),
        (SOURCE + "    auth: {bearer: '${TREECALL_UNSET}'}", "export TREECALL_UNSET"),
        (SOURCE + SOURCE.removeprefix("sources:\n"), "two sources are named `shop`"),
    ],
)
def test_a_bad_file_is_one_line_with_the_place(load, text, message):
    with pytest.raises(ConfigError) as caught:
        load(text)

    assert message in str(caught.value)
    assert "treecall.yaml" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_an_mcp_servers_environment_is_secret_unless_it_is_plainly_a_setting(load):
    env = "{LOG_LEVEL: info, PORT: 8080, ROOT: /srv/files, API_KEY: abcd, DB: 'postgres://me:pw@db/x'}"
    config = load(f"sources: [{{name: a, mcp: {{command: serve, env: {env}}}}}]")

    assert [name for name, value in config.sources[0].mcp.env.items() if not isinstance(value, str)] == [
        "API_KEY",
        "DB",
    ]


def test_values_are_not_misread_as_yaml_1_1_would(load):
    config = load(
        SOURCE + "    fixed: {country: NO, version: 1.10, zip: 01234, day: 2024-01-02, size: 5, all: true}"
    )

    expected = {
        "country": "NO",
        "version": "1.10",
        "zip": "01234",
        "day": "2024-01-02",
        "size": 5,
        "all": True,
    }
    assert config.sources[0].fixed == expected


def test_a_header_that_only_may_be_secret_is_allowed():
    source = {"name": "shop", "openapi": "shop.yaml", "headers": {"X-CSRF-Token": "Fetch"}}
    assert parse_config({"sources": [source]}).sources[0].headers == source["headers"]


def test_the_small_profile_goes_with_any_engine_and_yields_to_what_is_set(load):
    served = "url: 'http://127.0.0.1:8000/v1'"
    embedded, small = load("model: {}"), load(f"model: {{{served}, profile: small}}")
    standard, capable = load(f"model: {{{served}}}"), load("model: {profile: standard}")

    assert load("model: {name: another}").retrieval == small.retrieval != standard.retrieval
    assert (embedded.retrieval.k, embedded.retrieval.search_tool, capable.retrieval.search_tool) == (
        10,
        False,
        True,
    )
    assert [one.read_reply for one in (embedded, small, standard, capable)] == [False, False, True, True]
    assert embedded.budget.seconds == capable.budget.seconds > small.budget.seconds
    assert load("model: {max_tokens: 9}\nread_reply: true").model.max_tokens == 9
    assert load("read_reply: true").read_reply


@pytest.mark.parametrize(
    ("model", "fix"),
    [("{engine: remote}", "needs a `url`"), ("{engine: llamacpp, url: 'http://127.0.0.1:1'}", "leave out")],
)
def test_an_engine_has_to_suit_the_url(load, model, fix):
    with pytest.raises(ConfigError, match=fix):
        load(f"model: {model}")


def test_null_turns_the_multilingual_encoder_off_and_leaves_other_settings_at_their_defaults(load):
    retrieval = load(SOURCE + "retrieval: {multilingual_encoder: null, encoder: null}").retrieval
    assert retrieval.encoder_for_other_languages is None
    assert retrieval.encoder == load(SOURCE).retrieval.encoder
