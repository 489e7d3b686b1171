document: twilio/twilio_video_v1.yaml
tables:
  rooms:
    columns: [sid, unique_name, status, type, max_participants, duration, media_region, audio_only, record_participants_on_connect, date_created]
    rows:
      - [~r1, yoga-sunrise, in-progress, group, 40, null, de1, false, true, "2025-06-10T05:55:00Z"]
      - [~r2, yoga-sunrise-test, in-progress, go, 2, null, de1, false, false, "2025-06-09T16:00:00Z"]
      - [~r3, investor-briefing, completed, group, 50, 4120, us1, false, true, "2025-05-28T14:00:00Z"]
      - [~r4, podcast-ep12, completed, group-small, 4, 2875, ie1, true, true, "2025-06-02T10:00:00Z"]
      - [~r5, tutoring-maths, in-progress, peer-to-peer, 3, null, us1, false, false, "2025-06-10T06:30:00Z"]
      - [~r6, design-crit, failed, group, 12, 45, ie1, false, false, "2025-04-17T09:00:00Z"]
  participants:
    columns: [_under, sid, identity, status, duration]
    rows:
      - [~r1, ~u1, coach.amara, connected, null]
      - [~r1, ~u2, felix.b, connected, null]
      - [~r1, ~u3, guest-77, reconnecting, null]
      - [~r3, ~u4, cfo.lindqvist, disconnected, 4100]
      - [~r3, ~u5, analyst.roy, disconnected, 1900]
  composition_hooks:
    columns: [sid, friendly_name, enabled, trim, format, resolution, audio_sources, status_callback]
    rows:
      - [~h1, Class Replay, true, true, mp4, 1280x720, [teacher, music], "https://example.com/replay"]
      - [~h2, Class Replay Mobile, true, false, webm, 640x360, [teacher], null]
      - [~h3, Legal Archive, false, false, mp4, 640x480, [host, guest], "https://example.com/vault"]
      - [~h4, Teaser Clips, false, true, webm, 1280x720, [host], null]
  compositions:
    columns: [sid, room_sid, status, format, size, duration, date_created]
    rows:
      - [~c1, ~r3, completed, mp4, 512000000, 4100, "2025-05-28T16:00:00Z"]
      - [~c2, ~r3, failed, webm, 0, 0, "2025-05-28T15:20:00Z"]
      - [~c3, ~r4, processing, mp4, 41000000, 2860, "2025-06-02T11:30:00Z"]
      - [~c4, ~r6, failed, mp4, 0, 0, "2025-04-17T09:30:00Z"]
  recordings:
    columns: [sid, track_name, type, status, codec, size, duration, date_created]
    rows:
      - [~e1, podium-cam, video, completed, H264, 390000000, 4090, "2025-05-28T14:01:00Z"]
      - [~e2, podium-mic, audio, completed, OPUS, 28000000, 4095, "2025-05-28T14:01:00Z"]
      - [~e3, slides-share, video, completed, VP8, 76000000, 2200, "2025-05-28T14:12:00Z"]
      - [~e4, studio-mic, audio, processing, OPUS, 19000000, 2870, "2025-06-02T10:01:00Z"]
      - [~e5, whiteboard-cam, video, failed, VP8, 12000, 8, "2025-04-17T09:00:00Z"]
      - [~e6, soundcheck, audio, completed, PCMU, 90000, 14, "2025-03-05T08:00:00Z"]
lessons:
  - {kind: look-up, task: "How many people fit in yoga-sunrise? We've had a lot of sign-ups.", sql: "SELECT max_participants FROM rooms WHERE unique_name = 'yoga-sunrise'"}
  - {kind: look-up, task: "how long did investor-briefing run", sql: "SELECT duration FROM rooms WHERE unique_name = 'investor-briefing'"}
  - {kind: look-up, task: "Welche Adresse benachrichtigt der Hook Legal Archive, wenn er fertig ist?", sql: "SELECT status_callback FROM composition_hooks WHERE friendly_name = 'Legal Archive'"}
  - {kind: resolve, task: "We keep getting hits on https://example.com/replay. Which hook is that?", sql: "SELECT friendly_name FROM composition_hooks WHERE status_callback = 'https://example.com/replay'"}
  - {kind: resolve, task: "What file format does the Teasr Clips hook produce?", sql: "SELECT format FROM composition_hooks WHERE friendly_name = 'Teasr Clips'"}
  - {kind: list, task: "I want to deploy in ten minutes. Which rooms are live right now?", sql: "SELECT unique_name FROM rooms WHERE status = 'in-progress'"}
  - {kind: follow-up, follows: true, task: "only those hosted in de1", sql: "SELECT unique_name FROM rooms WHERE status = 'in-progress' AND media_region = 'de1'"}
  - {kind: count, task: "How many hooks are switched on but don't trim?", sql: "SELECT COUNT(*) FROM composition_hooks WHERE enabled = true AND trim = false"}
  - {kind: list, task: "Track names of the video recordings longer than 2000 seconds, please", sql: "SELECT track_name FROM recordings WHERE type = 'video' AND duration > 2000"}
  - {kind: count, task: "Quantas salas (rooms) gravam os participantes assim que entram?", sql: "SELECT COUNT(*) FROM rooms WHERE record_participants_on_connect = true"}
  - {kind: join, task: "The host of podcast-ep12 keeps asking. What's the status of its composition?", sql: "SELECT status FROM compositions WHERE room.unique_name = 'podcast-ep12'"}
  - {kind: join, task: "Which room has had the most compositions made?", sql: "SELECT room, COUNT(*) FROM compositions GROUP BY room ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which room has had the most compositions made?", sql: CANNOT, choice: rooms}
  - {kind: aggregate, task: "Storage bill is up again. Add up the size of all audio recordings.", sql: "SELECT SUM(size) FROM recordings WHERE type = 'audio'"}
  - {kind: extreme, task: "Which track is our biggest recording?", sql: "SELECT track_name FROM recordings ORDER BY size DESC LIMIT 1"}
  - {kind: nested, task: "Who's connected in yoga-sunrise at the moment?", sql: "SELECT identity FROM participants WHERE room_sid.unique_name = 'yoga-sunrise' AND status = 'connected'"}
  - {kind: update, task: "Pause the Class Replay Mobile hook until the app is fixed, don't delete it.", sql: "UPDATE composition_hooks SET enabled = false WHERE friendly_name = 'Class Replay Mobile'"}
  - {kind: tempting, task: "Pause the Class Replay Mobile hook until the app is fixed, don't delete it.", sql: CANNOT, choice: DELETE FROM composition_hooks}
  - {kind: update, task: "The lesson's over, could you end the room tutoring-maths?", sql: "UPDATE rooms SET status = 'completed' WHERE unique_name = 'tutoring-maths'"}
  - {kind: update, task: "kick participant guest-77 out of yoga-sunrise, nobody knows who that is", sql: "UPDATE participants SET status = 'disconnected' WHERE room_sid.unique_name = 'yoga-sunrise' AND identity = 'guest-77'"}
  - {kind: update, task: "Zmień rozdzielczość hooka Legal Archive na 1280x720.", sql: "UPDATE composition_hooks SET resolution = '1280x720' WHERE friendly_name = 'Legal Archive'"}
  - {kind: bulk, task: "Clear out the failed compositions, they only clutter the dashboard.", sql: "DELETE FROM compositions WHERE status = 'failed'"}
  - {kind: bulk, task: "End all rooms in progress except tutoring-maths.", sql: "UPDATE rooms SET status = 'completed' WHERE status = 'in-progress' AND unique_name != 'tutoring-maths'"}
  - {kind: insert, task: "Open a room called hiring-panel for at most 6 people.", sql: "INSERT INTO rooms (unique_name, max_participants) VALUES ('hiring-panel', 6)"}
  - {kind: insert, task: "Marketing needs a new composition hook, Webinar Export, in mp4. Thanks!", sql: "INSERT INTO composition_hooks (friendly_name, format) VALUES ('Webinar Export', 'mp4')"}
  - {kind: list edit, task: "Take music out of the audio sources of Class Replay, we have no licence for it.", sql: "UPDATE composition_hooks SET audio_sources = list_remove(audio_sources, 'music') WHERE friendly_name = 'Class Replay'"}
  - {kind: action, task: "We got a GDPR request: anonymize analyst.roy in investor-briefing.", sql: "CALL anonymize() ON participants WHERE room_sid.unique_name = 'investor-briefing' AND identity = 'analyst.roy'"}
  - {kind: delete, task: "録画 (recording) の soundcheck を削除してください。", sql: "DELETE FROM recordings WHERE track_name = 'soundcheck'"}
  - {kind: none, task: "List the audio-only rooms in us1.", sql: "SELECT unique_name FROM rooms WHERE audio_only = true AND media_region = 'us1'", ends: none}
  - {kind: missing, task: "What region is the room chess-club in?", sql: "SELECT media_region FROM rooms WHERE unique_name = 'chess-club'", ends: missing}
  - {kind: impossible, task: "Rename the room design-crit to design-review.", sql: CANNOT, choice: UPDATE rooms}
  - {kind: impossible, task: "How many times has the podium-cam recording been watched?", sql: CANNOT, choice: recordings}
