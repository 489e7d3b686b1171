import pytest


@pytest.fixture
def attach(tmp_path):
    def write(name, text):
        (path := tmp_path / name).write_text(text)
        return [path]

    return write


async def test_a_file_joins_an_api_and_spares_its_requests(rows, forge, attach):
    files = attach("Q1 Hours.csv", "Login;Order #;Hours worked\nbo;7;1,5\nbo;8;2,25\ncy;9;4,5\n")
    statement = """SELECT u.email, sum(hours_worked), max("Order #") FROM q1_hours h
        JOIN users u ON u.login = h.login WHERE hours_worked < 3 GROUP BY 1"""
    assert await rows(statement, files=files) == [["bo@x.test", 3.75, 8]]
    assert forge.shop.requests == ["GET /users/bo"]


async def test_a_file_can_drive_writes(rows, forge, attach):
    files = attach("todo.json", '[{"title": "One", "who": "bo"}, {"title": "Two", "who": "cy"}]')
    await rows(
        "INSERT INTO issues (repo, title, assignee) SELECT 'ada/docs', title, who FROM todo", files=files
    )
    assert [one["assignee"]["login"] for one in forge.shop.issues["ada/docs"][5:]] == ["bo", "cy"]


async def test_a_file_with_the_name_of_a_table_has_to_be_told_apart(rows, error, attach):
    files = attach("users.csv", "login,team\nbo,red\n")
    assert "files.users or shop.users" in await error("SELECT * FROM users", files=files)
    assert await rows("SELECT * FROM files.users", files=files) == [["bo", "red"]]


async def test_an_ambiguous_column_can_be_shown_and_not_computed_with(rows, error, attach):
    files = attach("days.csv", "name,day\na,01/02/2024\nb,03/04/2024\n")
    assert await rows("SELECT day FROM days LIMIT 1", files=files) == [["01/02/2024"]]
    assert "01/02/2024" in await error("SELECT name FROM days WHERE day > '2024-02-15'", files=files)
    assert "01/02/2024" in await error("SELECT max(d) FROM (SELECT day AS d FROM days)", files=files)


async def test_a_file_that_is_no_table_says_why(error, attach):
    assert "note.json" in await error("SELECT * FROM note", files=attach("note.json", '"hello"'))
