document: kubernetes/swagger.json
tables:
  namespaces:
    columns: [metadata.name, status.phase, metadata.creationTimestamp]
    rows:
      - [ticketing, Active, "2024-02-12T09:00:00Z"]
      - [ticketing-stage, Active, "2024-06-03T09:00:00Z"]
      - [ledger, Active, "2023-10-30T09:00:00Z"]
      - [hackweek, Terminating, "2025-03-17T09:00:00Z"]
  nodes:
    columns: [metadata.name, spec.unschedulable, spec.podCIDR, status.nodeInfo.architecture, status.nodeInfo.kubeletVersion, metadata.creationTimestamp]
    rows:
      - [birch, false, 10.40.1.0/24, amd64, v1.30.4, "2023-10-01T09:00:00Z"]
      - [cedar, false, 10.40.2.0/24, arm64, v1.31.2, "2024-08-19T09:00:00Z"]
      - [larch, true, 10.40.3.0/24, amd64, v1.29.8, "2023-05-22T09:00:00Z"]
      - [rowan, false, 10.40.4.0/24, arm64, v1.31.2, "2025-01-13T09:00:00Z"]
  deployments:
    columns: [_under, metadata.name, metadata.namespace, spec.replicas, spec.paused, spec.revisionHistoryLimit, status.readyReplicas]
    rows:
      - [ticketing, seatmap, ticketing, 4, false, 10, 4]
      - [ticketing, boxoffice, ticketing, 6, false, 5, 5]
      - [ticketing, boxoffice-legacy, ticketing, 1, true, 2, 0]
      - [ticketing-stage, seatmap, ticketing-stage, 2, false, 3, 2]
      - [ticketing-stage, waitlist, ticketing-stage, 1, false, 3, 1]
      - [ledger, reconciler, ledger, 3, true, 10, 3]
  pods:
    columns: [_under, metadata.name, metadata.namespace, spec.nodeName, status.phase, status.podIP, status.startTime]
    rows:
      - [ticketing, seatmap-a1, ticketing, birch, Running, 10.40.1.14, "2025-06-01T07:00:00Z"]
      - [ticketing, boxoffice-b1, ticketing, cedar, Running, 10.40.2.31, "2025-05-20T07:00:00Z"]
      - [ticketing, boxoffice-b2, ticketing, null, Pending, null, null]
      - [ticketing, mailer-c1, ticketing, birch, Failed, 10.40.1.77, "2025-04-11T07:00:00Z"]
      - [ticketing-stage, waitlist-d1, ticketing-stage, rowan, Running, 10.40.4.9, "2025-06-07T07:00:00Z"]
      - [ledger, reconciler-e1, ledger, birch, Running, 10.40.1.52, "2025-02-25T07:00:00Z"]
      - [ledger, closing-f1, ledger, larch, Succeeded, 10.40.3.8, "2025-05-31T23:00:00Z"]
  cronjobs:
    columns: [_under, metadata.name, metadata.namespace, spec.schedule, spec.suspend, spec.concurrencyPolicy, status.lastScheduleTime, status.lastSuccessfulTime]
    rows:
      - [ticketing, release-holds, ticketing, "*/10 * * * *", false, Forbid, "2025-06-10T08:50:00Z", "2025-06-10T08:41:00Z"]
      - [ticketing, send-reminders, ticketing, "0 9 * * *", true, Allow, "2025-05-02T09:00:00Z", "2025-04-29T09:03:00Z"]
      - [ledger, month-close, ledger, "0 23 28 * *", false, Forbid, "2025-05-28T23:00:00Z", "2025-05-28T23:40:00Z"]
      - [ledger, fetch-rates, ledger, "15 6 * * *", false, Replace, "2025-06-10T06:15:00Z", null]
lessons:
  - {kind: look-up, task: "What machine is the pod seatmap-a1 in ticketing running on?", sql: "SELECT spec.nodeName FROM pods WHERE namespace = 'ticketing' AND name = 'seatmap-a1'"}
  - {kind: look-up, task: "Accounting is nervous. When did the month-close cronjob in ledger last finish OK?", sql: "SELECT status.lastSuccessfulTime FROM cronjobs WHERE namespace = 'ledger' AND name = 'month-close'"}
  - {kind: look-up, task: "is node cedar cordoned?", sql: "SELECT spec.unschedulable FROM nodes WHERE name = 'cedar'"}
  - {kind: resolve, task: "Something at 10.40.1.77 is hammering the database. Which pod in ticketing has that IP?", sql: "SELECT name FROM pods WHERE namespace = 'ticketing' AND status.podIP = '10.40.1.77'"}
  - {kind: resolve, task: "À quel node appartient la plage 10.40.4.0/24 ?", sql: "SELECT name FROM nodes WHERE spec.podCIDR = '10.40.4.0/24'"}
  - {kind: count, task: "Before I build a second image: how many arm64 nodes have we got?", sql: "SELECT COUNT(*) FROM nodes WHERE status.architecture = 'arm64'"}
  - {kind: list, task: "pods in ticketing that aren't Running", sql: "SELECT name FROM pods WHERE namespace = 'ticketing' AND status.phase != 'Running'"}
  - {kind: follow-up, follows: true, task: "only those with no node yet", sql: "SELECT name FROM pods WHERE namespace = 'ticketing' AND status.phase != 'Running' AND spec.nodeName IS NULL"}
  - {kind: list, task: "Welche Namespaces wurden nach dem 1. Mai 2024 angelegt und sind noch Active?", sql: "SELECT name FROM namespaces WHERE metadata.creationTimestamp > '2024-05-01' AND status.phase = 'Active'"}
  - {kind: list, task: "Tell me which deployments in ticketing are set to at least 4 replicas, I'm looking for savings.", sql: "SELECT name FROM deployments WHERE namespace = 'ticketing' AND spec.replicas >= 4"}
  - {kind: join, task: "Which node hosts the most pods of the ticketing namespace?", sql: "SELECT spec.nodeName, COUNT(*) FROM pods WHERE namespace = 'ticketing' GROUP BY spec.nodeName ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "birch gets rebooted tonight. Which ledger pods sit on it?", sql: "SELECT name FROM pods WHERE namespace = 'ledger' AND spec.nodeName = 'birch'"}
  - {kind: aggregate, task: "total ready replicas over all deployments in ticketing-stage?", sql: "SELECT SUM(status.readyReplicas) FROM deployments WHERE namespace = 'ticketing-stage'"}
  - {kind: extreme, task: "一番新しい node はどれですか？", sql: "SELECT name FROM nodes ORDER BY metadata.creationTimestamp DESC LIMIT 1"}
  - {kind: nested, task: "For the upgrade plan I need the kubelet version on larch.", sql: "SELECT status.kubeletVersion FROM nodes WHERE name = 'larch'"}
  - {kind: update, task: "Festival sales open at ten, so scale the boxoffice deployment in ticketing up to 12.", sql: "UPDATE deployments SET spec.replicas = 12 WHERE namespace = 'ticketing' AND name = 'boxoffice'"}
  - {kind: update, task: "Suspend the fetch-rates cronjob in ledger while the bank's feed is down.", sql: "UPDATE cronjobs SET spec.suspend = true WHERE namespace = 'ledger' AND name = 'fetch-rates'"}
  - {kind: tempting, task: "Suspend the fetch-rates cronjob in ledger while the bank's feed is down.", sql: CANNOT, choice: DELETE FROM cronjobs}
  - {kind: update, task: "Node larch has its new disk, it can be schedulable again.", sql: "UPDATE nodes SET spec.unschedulable = false WHERE name = 'larch'"}
  - {kind: update, task: "¿Puedes reanudar el deployment reconciler de ledger? Está en pausa desde ayer.", sql: "UPDATE deployments SET spec.paused = false WHERE namespace = 'ledger' AND name = 'reconciler'"}
  - {kind: bulk, task: "Clear out the Failed pods in ticketing, I've already saved the logs.", sql: "DELETE FROM pods WHERE namespace = 'ticketing' AND status.phase = 'Failed'"}
  - {kind: bulk, task: "Weekend shutdown: all deployments in ticketing-stage down to 0 replicas apart from waitlist.", sql: "UPDATE deployments SET spec.replicas = 0 WHERE namespace = 'ticketing-stage' AND name != 'waitlist'"}
  - {kind: action, task: "Evict the pod waitlist-d1 in ticketing-stage, please.", sql: "CALL eviction() ON pods WHERE namespace = 'ticketing-stage' AND name = 'waitlist-d1'"}
  - {kind: delete, task: "Nobody uses boxoffice-legacy now. Remove that deployment from ticketing for good.", sql: "DELETE FROM deployments WHERE namespace = 'ticketing' AND name = 'boxoffice-legacy'"}
  - {kind: tempting, task: "Nobody uses boxoffice-legacy now. Remove that deployment from ticketing for good.", sql: CANNOT, choice: UPDATE deployment_scale}
  - {kind: none, task: "Are any cronjobs in ledger suspended? Which?", sql: "SELECT name FROM cronjobs WHERE namespace = 'ledger' AND spec.suspend = true", ends: none}
  - {kind: missing, task: "What CPU architecture is the node willow?", sql: "SELECT status.architecture FROM nodes WHERE name = 'willow'", ends: missing}
  - {kind: impossible, task: "Double the replicas of every deployment in ticketing.", sql: CANNOT, choice: UPDATE deployments}
  - {kind: impossible, task: "Which deployments in ticketing have fewer ready replicas than desired?", sql: CANNOT, choice: deployments}
  - {kind: impossible, task: "What does the node rowan cost us per month?", sql: CANNOT, choice: nodes}
