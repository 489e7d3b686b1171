document: openai/openapi.yaml
tables:
  assistants:
    columns: [id, name, model, description, instructions, temperature, top_p, created_at]
    rows:
      - [~asst1, Refund Desk, gpt-4o, Handles returns for the web shop, Ask for the order number first., 0.3, 1, 1736150400]
      - [~asst2, Refund Desk Old, gpt-4-turbo, null, Apologise and offer a voucher., 0.9, 1, 1709280000]
      - [~asst3, Clause Finder, gpt-4.1, Searches supplier contracts, Quote the paragraph word for word., 0.1, 0.8, 1741600000]
      - [~asst4, Recipe Muse, gpt-4o-mini, Ideas for the canteen menu, Keep to seasonal vegetables., 1.3, 0.95, 1745000000]
      - [~asst5, Shift Planner, gpt-4o, null, Never plan two night shifts in a row., 0.5, 0.9, 1747200000]
      - [~asst6, tmp-greeter, gpt-4o-mini, Throwaway for the trade fair, Say hello in Danish., 1.1, 1, 1749000000]
      - [~asst7, tmp-quiz, gpt-4-turbo, null, Ask five questions., 0.8, 0.7, 1749900000]
      - [~asst8, Ticket Sorter, gpt-4o, Labels incoming helpdesk mail, Answer with one label., 0.2, 0.5, 1738900000]
  files:
    columns: [id, filename, purpose, bytes, status, created_at, expires_at]
    rows:
      - [file-a1, tickets_train.jsonl, fine-tune, 8400000, processed, 1738000000, null]
      - [file-a2, tickets_holdout.jsonl, fine-tune, 920000, processed, 1738100000, null]
      - [file-a3, tone_pairs.jsonl, fine-tune, 3100000, processed, 1742000000, null]
      - [file-a4, catalogue_spring.jsonl, batch, 15600000, processed, 1743000000, 1755000000]
      - [file-a5, reviews_may.jsonl, batch, 4700000, processed, 1748500000, 1759000000]
      - [file-a6, handbook.pdf, assistants, 2250000, processed, 1730000000, null]
      - [file-a7, floorplan.png, vision, 610000, error, 1746000000, null]
      - [file-a8, warranty_terms.pdf, assistants, 180000, error, 1747000000, null]
  jobs:
    columns: [id, model, status, training_file, validation_file, trained_tokens, fine_tuned_model, method.type, error.message, created_at]
    rows:
      - [ftjob-101, gpt-4o-mini, succeeded, file-a1, file-a2, 2400000, sorter-v1, supervised, null, 1738200000]
      - [ftjob-102, gpt-4.1, failed, file-a3, null, null, null, dpo, Line 88 has no preferred answer, 1742100000]
      - [ftjob-103, gpt-4.1, running, file-a3, null, null, null, dpo, null, 1749100000]
      - [ftjob-104, gpt-4o-mini, queued, file-a1, file-a2, null, null, supervised, null, 1749200000]
      - [ftjob-105, gpt-4o, succeeded, file-a1, null, 5100000, sorter-v2, supervised, null, 1744000000]
      - [ftjob-106, gpt-4o, queued, file-a1, null, null, null, reinforcement, null, 1749300000]
  batches:
    columns: [id, endpoint, status, input_file_id, request_counts.total, request_counts.completed, request_counts.failed, created_at]
    rows:
      - [batch_21, /v1/embeddings, completed, file-a4, 12000, 11960, 40, 1743100000]
      - [batch_22, /v1/responses, in_progress, file-a5, 3000, 1100, 6, 1749000000]
      - [batch_23, /v1/responses, expired, file-a5, 3000, 2200, 800, 1748600000]
      - [batch_24, /v1/embeddings, validating, file-a4, 500, 0, 0, 1749400000]
      - [batch_25, /v1/responses, completed, file-a5, 900, 900, 0, 1748800000]
  vector_stores:
    columns: [id, name, status, usage_bytes, file_counts.total, file_counts.failed, last_active_at]
    rows:
      - [~vs1, Staff Knowledge, completed, 5200000, 2, 1, 1749000000]
      - [~vs2, Supplier Contracts, completed, 48000000, 140, 0, 1749500000]
      - [~vs3, Fair 2024, expired, 700000, 9, 0, 1722000000]
      - [~vs4, Product Manuals, in_progress, 19000000, 61, 4, 1749600000]
      - [~vs5, Winter Campaign, expired, 260000, 3, 0, 1735000000]
lessons:
  - {kind: look-up, task: "What's the system prompt of Clause Finder?", sql: "SELECT instructions FROM assistants WHERE name = 'Clause Finder'"}
  - {kind: look-up, task: "upload keeps timing out on my side.. how big is handbook.pdf", sql: "SELECT bytes FROM files WHERE filename = 'handbook.pdf'"}
  - {kind: look-up, task: "Warum ist das Fine-Tuning ftjob-102 fehlgeschlagen? Ich brauche die Meldung fürs Protokoll.", sql: "SELECT error.message FROM jobs WHERE id = 'ftjob-102'"}
  - {kind: resolve, task: "The chef asked which model runs behind the assistant described as being for the canteen.", sql: "SELECT model FROM assistants WHERE description LIKE '%canteen%'"}
  - {kind: resolve, task: "temperature on the Tiket Sorter assistant?", sql: "SELECT temperature FROM assistants WHERE name = 'Tiket Sorter'"}
  - {kind: count, task: "How many fine-tuning jobs are still waiting in the queue? Just the number, standup is in five.", sql: "SELECT COUNT(*) FROM jobs WHERE status = 'queued'"}
  - {kind: list, task: "Give me the assistants that nobody wrote a description for.", sql: "SELECT name FROM assistants WHERE description IS NULL"}
  - {kind: list, task: "Which uploaded files are bigger than 3000000 bytes and not meant for batch?", sql: "SELECT filename FROM files WHERE bytes > 3000000 AND purpose != 'batch'"}
  - {kind: list, task: "Quels vector stores ont au moins un fichier en échec ?", sql: "SELECT name FROM vector_stores WHERE file_counts.failed > 0"}
  - {kind: list, task: "list the batches that go to /v1/responses", sql: "SELECT id FROM batches WHERE endpoint = '/v1/responses'"}
  - {kind: follow-up, follows: true, task: "only the ones that finished successfully", sql: "SELECT id FROM batches WHERE endpoint = '/v1/responses' AND status = 'completed'"}
  - {kind: join, task: "Before I clean up storage: how many fine-tuning jobs were trained on file-a1?", sql: "SELECT COUNT(*) FROM jobs WHERE training_file = 'file-a1'"}
  - {kind: join, task: "Which input file has been used for the most batches?", sql: "SELECT input_file_id, COUNT(*) FROM batches GROUP BY input_file_id ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: aggregate, task: "Finance is asking about the bill. Total tokens trained across the fine-tuning jobs that succeeded, please.", sql: "SELECT SUM(trained_tokens) FROM jobs WHERE status = 'succeeded'"}
  - {kind: extreme, task: "top 3 vector stores by storage used", sql: "SELECT name, usage_bytes FROM vector_stores ORDER BY usage_bytes DESC LIMIT 3"}
  - {kind: nested, task: "¿Cuántas peticiones fallaron en el batch batch_23?", sql: "SELECT request_counts.failed FROM batches WHERE id = 'batch_23'"}
  - {kind: update, task: "Recipe Muse is getting too wild, people complained about the beetroot ice cream. Bring its temperature down to 0.7.", sql: "UPDATE assistants SET temperature = 0.7 WHERE name = 'Recipe Muse'"}
  - {kind: update, task: "Could you move Refund Desk onto gpt-4.1? Leave the prompt alone.", sql: "UPDATE assistants SET model = 'gpt-4.1' WHERE name = 'Refund Desk'"}
  - {kind: update, task: "The vector store Staff Knowledge should be called People Wiki from now on", sql: "UPDATE vector_stores SET name = 'People Wiki' WHERE name = 'Staff Knowledge'"}
  - {kind: update, task: "Zet de instructies van Shift Planner op \"Plan hooguit vier diensten per week.\"", sql: "UPDATE assistants SET instructions = 'Plan hooguit vier diensten per week.' WHERE name = 'Shift Planner'"}
  - {kind: bulk, task: "gpt-4-turbo is on its way out, so every assistant on it goes to gpt-4o, except tmp-quiz.", sql: "UPDATE assistants SET model = 'gpt-4o' WHERE model = 'gpt-4-turbo' AND name != 'tmp-quiz'"}
  - {kind: bulk, task: "throw out all the expired vector stores, we don't need them for the demo", sql: "DELETE FROM vector_stores WHERE status = 'expired'"}
  - {kind: insert, task: "I need a new assistant named Travel Helper on gpt-4o-mini.", sql: "INSERT INTO assistants (model, name) VALUES ('gpt-4o-mini', 'Travel Helper')"}
  - {kind: insert, task: "Crea un vector store chiamato Listini 2026, grazie.", sql: "INSERT INTO vector_stores (name) VALUES ('Listini 2026')"}
  - {kind: action, task: "Pause the job ftjob-103 for now, we'll pick it up after the budget meeting.", sql: "CALL pause() ON jobs WHERE id = 'ftjob-103'"}
  - {kind: tempting, task: "Finance is asking about the bill. Total tokens trained across the fine-tuning jobs that succeeded, please.", sql: CANNOT, choice: files}
  - {kind: action, task: "wrong input, sorry. abort batch_22", sql: "CALL cancel() ON batches WHERE id = 'batch_22'"}
  - {kind: delete, task: "floorplan.png was uploaded by mistake, please remove the file.", sql: "DELETE FROM files WHERE filename = 'floorplan.png'"}
  - {kind: none, task: "Any failed fine-tuning jobs on gpt-4o-mini?", sql: "SELECT id FROM jobs WHERE status = 'failed' AND model = 'gpt-4o-mini'", ends: none}
  - {kind: missing, task: "What model does the assistant Wine Steward use?", sql: "SELECT model FROM assistants WHERE name = 'Wine Steward'", ends: missing}
  - {kind: impossible, task: "Who uploaded the file warranty_terms.pdf?", sql: CANNOT, choice: files}
  - {kind: impossible, task: "Halve the temperature of every assistant.", sql: CANNOT, choice: UPDATE assistants}
  - {kind: tempting, task: "Could you move Refund Desk onto gpt-4.1? Leave the prompt alone.", sql: CANNOT, choice: DELETE FROM assistants}
