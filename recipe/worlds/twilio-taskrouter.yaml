document: twilio/twilio_taskrouter_v1.yaml
tables:
  workspaces:
    columns: [sid, friendly_name, multi_task_enabled, prioritize_queue_order, event_callback_url]
    rows:
      - [WS00000000000000000000000000000001, Helpline, true, FIFO, "https://hooks.example.com/helpline"]
      - [WS00000000000000000000000000000002, Helpline Sandbox, false, LIFO, null]
      - [WS00000000000000000000000000000003, Roadside, false, FIFO, "https://hooks.example.com/road"]
  activities:
    columns: [_under, sid, friendly_name, available]
    rows:
      - [WS00000000000000000000000000000001, WA00000000000000000000000000000001, Ready, true]
      - [WS00000000000000000000000000000001, WA00000000000000000000000000000002, Lunch, false]
      - [WS00000000000000000000000000000001, WA00000000000000000000000000000003, Coaching, false]
      - [WS00000000000000000000000000000001, WA00000000000000000000000000000004, Signed Out, false]
      - [WS00000000000000000000000000000003, WA00000000000000000000000000000005, On Patrol, true]
  workers:
    columns: [_under, sid, friendly_name, activity_sid, activity_name, available, date_status_changed, date_created]
    rows:
      - [WS00000000000000000000000000000001, WK00000000000000000000000000000001, Imke Roos, WA00000000000000000000000000000001, Ready, true, "2025-06-10T08:02:00Z", "2023-03-01T09:00:00Z"]
      - [WS00000000000000000000000000000001, WK00000000000000000000000000000002, Davi Prado, WA00000000000000000000000000000002, Lunch, false, "2025-06-10T12:10:00Z", "2024-07-15T09:00:00Z"]
      - [WS00000000000000000000000000000001, WK00000000000000000000000000000003, Noor Haddad, WA00000000000000000000000000000001, Ready, true, "2025-06-10T07:30:00Z", "2025-02-03T09:00:00Z"]
      - [WS00000000000000000000000000000001, WK00000000000000000000000000000004, Kenji Moss, WA00000000000000000000000000000003, Coaching, false, "2025-06-09T15:00:00Z", "2025-04-22T09:00:00Z"]
      - [WS00000000000000000000000000000001, WK00000000000000000000000000000005, Ewa Sroka, WA00000000000000000000000000000003, Coaching, false, "2025-06-10T10:00:00Z", "2022-11-07T09:00:00Z"]
      - [WS00000000000000000000000000000003, WK00000000000000000000000000000006, Bram Veld, WA00000000000000000000000000000005, On Patrol, true, "2025-06-08T06:00:00Z", "2024-01-09T09:00:00Z"]
  task_queues:
    columns: [_under, sid, friendly_name, max_reserved_workers, task_order, target_workers]
    rows:
      - [WS00000000000000000000000000000001, WQ00000000000000000000000000000001, Returns, 3, FIFO, skills HAS "returns"]
      - [WS00000000000000000000000000000001, WQ00000000000000000000000000000002, Returns VIP, 8, FIFO, tier > 2]
      - [WS00000000000000000000000000000001, WQ00000000000000000000000000000003, Warranty, 1, LIFO, skills HAS "repair"]
      - [WS00000000000000000000000000000003, WQ00000000000000000000000000000004, Towing, 5, FIFO, truck == true]
  workflows:
    columns: [_under, sid, friendly_name, task_reservation_timeout, assignment_callback_url, fallback_assignment_callback_url]
    rows:
      - [WS00000000000000000000000000000001, WW00000000000000000000000000000001, Daytime Routing, 45, "https://route.example.com/day", "https://spare.example.com/day"]
      - [WS00000000000000000000000000000001, WW00000000000000000000000000000002, Night Routing, 180, "https://route.example.com/night", null]
      - [WS00000000000000000000000000000003, WW00000000000000000000000000000003, Breakdown Dispatch, 30, "https://route.example.com/tow", null]
  tasks:
    columns: [_under, sid, assignment_status, priority, age, task_queue_sid, task_queue_friendly_name, workflow_sid, workflow_friendly_name, reason]
    rows:
      - [WS00000000000000000000000000000001, WT00000000000000000000000000000101, pending, 2, 640, WQ00000000000000000000000000000001, Returns, WW00000000000000000000000000000001, Daytime Routing, null]
      - [WS00000000000000000000000000000001, WT00000000000000000000000000000102, assigned, 9, 95, WQ00000000000000000000000000000002, Returns VIP, WW00000000000000000000000000000001, Daytime Routing, null]
      - [WS00000000000000000000000000000001, WT00000000000000000000000000000103, pending, 4, 1900, WQ00000000000000000000000000000003, Warranty, WW00000000000000000000000000000002, Night Routing, null]
      - [WS00000000000000000000000000000001, WT00000000000000000000000000000104, canceled, 0, 3100, WQ00000000000000000000000000000001, Returns, WW00000000000000000000000000000002, Night Routing, caller hung up]
      - [WS00000000000000000000000000000001, WT00000000000000000000000000000105, wrapping, 5, 420, WQ00000000000000000000000000000001, Returns, WW00000000000000000000000000000001, Daytime Routing, null]
      - [WS00000000000000000000000000000001, WT00000000000000000000000000000106, pending, 7, 210, WQ00000000000000000000000000000003, Warranty, WW00000000000000000000000000000001, Daytime Routing, null]
      - [WS00000000000000000000000000000003, WT00000000000000000000000000000107, completed, 6, 2500, WQ00000000000000000000000000000004, Towing, WW00000000000000000000000000000003, Breakdown Dispatch, van delivered to garage]
lessons:
  - {kind: look-up, task: "Where does the Roadside workspace post its events to?", sql: "SELECT event_callback_url FROM workspaces WHERE friendly_name = 'Roadside'"}
  - {kind: look-up, task: "How many seconds does an agent get to accept under the Night Routing workflow in Helpline? People say calls bounce.", sql: "SELECT task_reservation_timeout FROM workflows WHERE workspace = 'Helpline' AND friendly_name = 'Night Routing'"}
  - {kind: look-up, task: "what's the Helpline worker Davi Prado doing right now", sql: "SELECT activity_name FROM workers WHERE workspace = 'Helpline' AND friendly_name = 'Davi Prado'"}
  - {kind: resolve, task: "Our logs show hits on https://route.example.com/night. Which Helpline workflow has that as its assignment callback?", sql: "SELECT friendly_name FROM workflows WHERE workspace = 'Helpline' AND assignment_callback_url = 'https://route.example.com/night'"}
  - {kind: resolve, task: "Which queue in Helpline has repair in its target workers expression?", sql: "SELECT friendly_name FROM task_queues WHERE workspace = 'Helpline' AND target_workers LIKE '%repair%'"}
  - {kind: list, task: "Phones are going mad. Which workers are free to take work in Helpline?", sql: "SELECT friendly_name FROM workers WHERE workspace = 'Helpline' AND available = true"}
  - {kind: count, task: "Wie viele Tasks sind in Helpline noch pending?", sql: "SELECT COUNT(*) FROM tasks WHERE workspace = 'Helpline' AND assignment_status = 'pending'"}
  - {kind: follow-up, follows: true, task: "und davon mit Priorität über 3?", sql: "SELECT COUNT(*) FROM tasks WHERE workspace = 'Helpline' AND assignment_status = 'pending' AND priority > 3"}
  - {kind: list, task: "List the workspaces with multitasking switched off.", sql: "SELECT friendly_name FROM workspaces WHERE multi_task_enabled = false"}
  - {kind: list, task: "For the resilience review: which Helpline workflows lack a fallback URL?", sql: "SELECT friendly_name FROM workflows WHERE workspace = 'Helpline' AND fallback_assignment_callback_url IS NULL"}
  - {kind: count, task: "number of Helpline workers added since 1 January 2025", sql: "SELECT COUNT(*) FROM workers WHERE workspace = 'Helpline' AND date_created >= '2025-01-01'"}
  - {kind: join, task: "Which Helpline queue has the most tasks in it?", sql: "SELECT task_queue_friendly_name, COUNT(*) FROM tasks WHERE workspace = 'Helpline' GROUP BY task_queue_friendly_name ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which Helpline queue has the most tasks in it?", sql: CANNOT, choice: task_queues}
  - {kind: join, task: "Quels agents de Helpline sont en Coaching ?", sql: "SELECT friendly_name FROM workers WHERE workspace = 'Helpline' AND activity_name = 'Coaching'"}
  - {kind: aggregate, task: "Give me the average age of the Helpline tasks that came through Daytime Routing.", sql: "SELECT AVG(age) FROM tasks WHERE workspace = 'Helpline' AND workflow_friendly_name = 'Daytime Routing'"}
  - {kind: extreme, task: "Who's the newest worker in Helpline? I owe them a welcome coffee.", sql: "SELECT friendly_name FROM workers WHERE workspace = 'Helpline' ORDER BY date_created DESC LIMIT 1"}
  - {kind: nested, task: "Roadside にはどんなアクティビティがありますか？", sql: "SELECT friendly_name FROM activities WHERE workspace = 'Roadside'"}
  - {kind: update, task: "Could Roadside get multitasking turned on? The drivers can handle a chat on the side.", sql: "UPDATE workspaces SET multi_task_enabled = true WHERE friendly_name = 'Roadside'"}
  - {kind: update, task: "In Helpline, the Warranty queue should serve first in, first out.", sql: "UPDATE task_queues SET task_order = 'FIFO' WHERE workspace = 'Helpline' AND friendly_name = 'Warranty'"}
  - {kind: update, task: "Helpline worker Ewa Sroka got married and is Ewa Lis now.", sql: "UPDATE workers SET friendly_name = 'Ewa Lis' WHERE workspace = 'Helpline' AND friendly_name = 'Ewa Sroka'"}
  - {kind: update, task: "Sube a 60 el tiempo de reserva del workflow Breakdown Dispatch en Roadside.", sql: "UPDATE workflows SET task_reservation_timeout = 60 WHERE workspace = 'Roadside' AND friendly_name = 'Breakdown Dispatch'"}
  - {kind: bulk, task: "Cancel the pending Helpline tasks with an age over 600, those callers are long gone.", sql: "UPDATE tasks SET assignment_status = 'canceled' WHERE workspace = 'Helpline' AND assignment_status = 'pending' AND age > 600"}
  - {kind: tempting, task: "Cancel the pending Helpline tasks with an age over 600, those callers are long gone.", sql: CANNOT, choice: UPDATE task_queues}
  - {kind: bulk, task: "set max reserved workers to 4 on all Helpline queues but Returns VIP", sql: "UPDATE task_queues SET max_reserved_workers = 4 WHERE workspace = 'Helpline' AND friendly_name != 'Returns VIP'"}
  - {kind: insert, task: "Spin up a workspace called Winter Overflow for me, thanks", sql: "INSERT INTO workspaces (friendly_name) VALUES ('Winter Overflow')"}
  - {kind: insert, task: "Salma Idris starts on Monday, add her as a worker in Roadside.", sql: "INSERT INTO workers (workspace, friendly_name) VALUES ('Roadside', 'Salma Idris')"}
  - {kind: delete, task: "Kenji Moss has left us. Take that worker out of Helpline for good.", sql: "DELETE FROM workers WHERE workspace = 'Helpline' AND friendly_name = 'Kenji Moss'"}
  - {kind: none, task: "Which workspaces have multitasking on and prioritise queues LIFO?", sql: "SELECT friendly_name FROM workspaces WHERE multi_task_enabled = true AND prioritize_queue_order = 'LIFO'", ends: none}
  - {kind: missing, task: "Is the worker Oskar Quint available in Helpline?", sql: "SELECT available FROM workers WHERE workspace = 'Helpline' AND friendly_name = 'Oskar Quint'", ends: missing}
  - {kind: impossible, task: "Double the priority of every pending task in Helpline.", sql: CANNOT, choice: UPDATE tasks}
  - {kind: impossible, task: "What does the Roadside workspace cost us per month?", sql: CANNOT, choice: workspaces}
