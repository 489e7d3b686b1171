document: github/api.github.com.json
tables:
  repos:
    columns: [id, name, full_name, owner.login, description, private, archived, has_wiki, default_branch, topics]
    rows:
      - [11, ticketbox, fernway/ticketbox, fernway, Box office checkout, true, false, true, main, [payments]]
      - [12, ticketbox-legacy, fernway/ticketbox-legacy, fernway, Old till software, true, false, true, master, [php]]
      - [13, seatmap, fernway/seatmap, fernway, Draws venue floor plans, false, false, false, trunk, [svg, canvas]]
  workflows:
    columns: [_under, id, name, path, state]
    rows:
      - [[fernway, ticketbox], 201, Unit Tests, .github/workflows/unit.yml, active]
      - [[fernway, ticketbox], 202, Nightly Soak, .github/workflows/soak.yml, active]
      - [[fernway, ticketbox], 203, Ship It, .github/workflows/publish.yml, active]
      - [[fernway, ticketbox], 204, Licence Scan, .github/workflows/legal.yml, disabled_manually]
      - [[fernway, seatmap], 205, Visual Diff, .github/workflows/pixels.yml, disabled_inactivity]
  runs:
    columns: [_under, id, name, workflow_id, run_number, head_branch, event, status, conclusion, created_at]
    rows:
      - [[fernway, ticketbox], 7001, Unit Tests, 201, 410, main, push, completed, success, "2025-03-03T09:00:00Z"]
      - [[fernway, ticketbox], 7002, Unit Tests, 201, 411, gift-cards, push, completed, failure, "2025-03-04T10:00:00Z"]
      - [[fernway, ticketbox], 7003, Nightly Soak, 202, 88, main, schedule, completed, failure, "2025-03-05T02:00:00Z"]
      - [[fernway, ticketbox], 7004, Unit Tests, 201, 412, gift-cards, push, completed, failure, "2025-03-06T11:00:00Z"]
      - [[fernway, ticketbox], 7005, Ship It, 203, 37, main, workflow_dispatch, in_progress, null, "2025-03-07T12:00:00Z"]
      - [[fernway, ticketbox], 7006, Unit Tests, 201, 413, refunds, push, queued, null, "2025-03-08T12:00:00Z"]
      - [[fernway, seatmap], 7007, Visual Diff, 205, 19, trunk, push, completed, success, "2024-11-02T08:00:00Z"]
  artifacts:
    columns: [_under, id, name, size_in_bytes, expired, created_at, expires_at]
    rows:
      - [[fernway, ticketbox], 301, coverage-html, 840000, false, "2025-03-03T09:10:00Z", "2025-06-01T09:10:00Z"]
      - [[fernway, ticketbox], 302, soak-heapdump, 96000000, false, "2025-03-05T04:00:00Z", "2025-04-04T04:00:00Z"]
      - [[fernway, ticketbox], 303, tmp-bundle, 5200000, true, "2024-10-01T09:00:00Z", "2024-12-30T09:00:00Z"]
      - [[fernway, ticketbox], 304, tmp-trace, 120000, true, "2024-09-11T09:00:00Z", "2024-12-10T09:00:00Z"]
      - [[fernway, seatmap], 305, screenshots, 7300000, true, "2024-11-02T08:10:00Z", "2025-01-31T08:10:00Z"]
  deployments:
    columns: [_under, id, ref, environment, description, creator.login, transient_environment, production_environment, created_at]
    rows:
      - [[fernway, ticketbox], 501, v3.1.0, live, Spring price tables, mireia-v, false, true, "2025-02-10T15:00:00Z"]
      - [[fernway, ticketbox], 502, v3.1.1, live, Hotfix for double charging, okonrad, false, true, "2025-02-12T07:00:00Z"]
      - [[fernway, ticketbox], 503, gift-cards, preview, null, mireia-v, true, false, "2025-03-04T13:00:00Z"]
      - [[fernway, ticketbox], 504, main, rehearsal, Load trial, mireia-v, false, false, "2025-03-06T13:00:00Z"]
  hooks:
    columns: [_under, id, name, active, events, config.url, last_response.code]
    rows:
      - [[fernway, ticketbox], 601, web, true, [push, release], "https://chat.example.com/in", 200]
      - [[fernway, ticketbox], 602, web, true, [deployment], "https://pager.example.com/gh", 502]
      - [[fernway, ticketbox], 603, web, false, [push], "https://audit.example.com/log", 404]
      - [[fernway, seatmap], 604, web, true, [push], "https://docs.example.com/build", 200]
lessons:
  - {kind: look-up, task: "Which file do I edit to change the Ship It workflow in ticketbox?", sql: "SELECT path FROM workflows WHERE repo = 'ticketbox' AND name = 'Ship It'"}
  - {kind: look-up, task: "How long do I have to download the artifact soak-heapdump from ticketbox? I'm away next week.", sql: "SELECT expires_at FROM artifacts WHERE repo = 'ticketbox' AND name = 'soak-heapdump'"}
  - {kind: look-up, task: "Wie groß ist das Artefakt coverage-html in ticketbox?", sql: "SELECT size_in_bytes FROM artifacts WHERE repo = 'ticketbox' AND name = 'coverage-html'"}
  - {kind: resolve, task: "There was a ticketbox deployment about double charging. Who kicked it off?", sql: "SELECT creator FROM deployments WHERE repo = 'ticketbox' AND description LIKE '%double charging%'"}
  - {kind: resolve, task: "what's the workflow in .github/workflows/legal.yml called, repo ticketbox", sql: "SELECT name FROM workflows WHERE repo = 'ticketbox' AND path = '.github/workflows/legal.yml'"}
  - {kind: count, task: "For the retro: how many runs in ticketbox ended in failure?", sql: "SELECT COUNT(*) FROM runs WHERE repo = 'ticketbox' AND conclusion = 'failure'"}
  - {kind: follow-up, follows: true, task: "and just on the gift-cards branch?", sql: "SELECT COUNT(*) FROM runs WHERE repo = 'ticketbox' AND conclusion = 'failure' AND head_branch = 'gift-cards'"}
  - {kind: list, task: "Give me the addresses of the ticketbox webhooks that are switched off.", sql: "SELECT config.url FROM hooks WHERE repo = 'ticketbox' AND active = false"}
  - {kind: list, task: "Storage is nearly full again. Which ticketbox artifacts are over 1000000 bytes and haven't expired?", sql: "SELECT name FROM artifacts WHERE repo = 'ticketbox' AND size_in_bytes > 1000000 AND expired = false"}
  - {kind: count, task: "Quantos deployments de produção fez mireia-v no ticketbox?", sql: "SELECT COUNT(*) FROM deployments WHERE repo = 'ticketbox' AND production_environment = true AND creator = 'mireia-v'"}
  - {kind: join, task: "Which branch of ticketbox has had the most runs, and how many?", sql: "SELECT head_branch, COUNT(*) FROM runs WHERE repo = 'ticketbox' GROUP BY head_branch ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "who makes the most deployments on ticketbox? name and tally, it's for a thank-you cake", sql: "SELECT creator, COUNT(*) FROM deployments WHERE repo = 'ticketbox' GROUP BY creator ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "who makes the most deployments on ticketbox? name and tally, it's for a thank-you cake", sql: CANNOT, choice: repos}
  - {kind: extreme, task: "How did the most recent Unit Tests run on main in ticketbox turn out?", sql: "SELECT conclusion FROM runs WHERE repo = 'ticketbox' AND name = 'Unit Tests' AND head_branch = 'main' ORDER BY created_at DESC LIMIT 1"}
  - {kind: aggregate, task: "Add up the size of the expired artifacts in ticketbox for me.", sql: "SELECT SUM(size_in_bytes) FROM artifacts WHERE repo = 'ticketbox' AND expired = true"}
  - {kind: nested, task: "Nobody got paged last night. What response code did hook 602 on ticketbox last get?", sql: "SELECT last_response.code FROM hooks WHERE repo = 'ticketbox' AND id = 602"}
  - {kind: update, task: "Pause webhook 602 on ticketbox until the vendor is back. Don't delete it!", sql: "UPDATE hooks SET active = false WHERE repo = 'ticketbox' AND id = 602"}
  - {kind: tempting, task: "Pause webhook 602 on ticketbox until the vendor is back. Don't delete it!", sql: CANNOT, choice: DELETE FROM hooks}
  - {kind: update, task: "The last till has been replaced, so the repo ticketbox-legacy can be archived.", sql: "UPDATE repos SET archived = true WHERE name = 'ticketbox-legacy'"}
  - {kind: update, task: "Peux-tu activer le wiki du dépôt seatmap ? Merci !", sql: "UPDATE repos SET has_wiki = true WHERE name = 'seatmap'"}
  - {kind: update, task: "seatmap repo shouldn't be visible to the world, make it private asap", sql: "UPDATE repos SET private = true WHERE name = 'seatmap'"}
  - {kind: bulk, task: "Spring cleaning in ticketbox: drop all artifacts whose names begin with tmp-.", sql: "DELETE FROM artifacts WHERE repo = 'ticketbox' AND name LIKE 'tmp-%'"}
  - {kind: bulk, task: "Delete the completed runs of ticketbox, except the ones on main.", sql: "DELETE FROM runs WHERE repo = 'ticketbox' AND status = 'completed' AND head_branch != 'main'"}
  - {kind: insert, task: "Create a deployment of ref v3.2.0 to the rehearsal environment in ticketbox.", sql: "INSERT INTO deployments (repo, ref, environment) VALUES ('ticketbox', 'v3.2.0', 'rehearsal')"}
  - {kind: insert, task: "We need a private repo called door-scanner for the intern who starts Monday.", sql: "INSERT INTO repos (name, private) VALUES ('door-scanner', true)"}
  - {kind: list edit, task: "Hook 604 on seatmap should fire on release events too.", sql: "UPDATE hooks SET events = list_add(events, 'release') WHERE repo = 'seatmap' AND id = 604"}
  - {kind: action, task: "Wrong tag, sorry!! Abort run 7005 in ticketbox", sql: "CALL cancel() ON runs WHERE repo = 'ticketbox' AND id = 7005"}
  - {kind: action, task: "Disattiva il workflow Nightly Soak di ticketbox, consuma troppi minuti.", sql: "CALL disable() ON workflows WHERE repo = 'ticketbox' AND name = 'Nightly Soak'"}
  - {kind: action, task: "The mirror is back up. Could you rerun the runs on gift-cards in ticketbox that ended in failure?", sql: "CALL rerun() ON runs WHERE repo = 'ticketbox' AND head_branch = 'gift-cards' AND conclusion = 'failure'"}
  - {kind: delete, task: "remove deployment 503 from ticketbox, the demo's done", sql: "DELETE FROM deployments WHERE repo = 'ticketbox' AND id = 503"}
  - {kind: none, task: "Are any ticketbox runs still queued on main?", sql: "SELECT name FROM runs WHERE repo = 'ticketbox' AND status = 'queued' AND head_branch = 'main'", ends: none}
  - {kind: missing, task: "What state is the workflow Translation Sync in, over in seatmap?", sql: "SELECT state FROM workflows WHERE repo = 'seatmap' AND name = 'Translation Sync'", ends: missing}
  - {kind: impossible, task: "How many times was the artifact coverage-html in ticketbox downloaded?", sql: CANNOT, choice: artifacts}
  - {kind: impossible, task: "Keep the artifact soak-heapdump in ticketbox for another 30 days.", sql: CANNOT, choice: DELETE FROM artifacts}
