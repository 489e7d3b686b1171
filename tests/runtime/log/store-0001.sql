-- A store as format 0001 has it: a run that is marked good, and one that awaits approval.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE events (
	run VARCHAR(64) NOT NULL, 
	seq INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	elapsed DOUBLE NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (run, seq), 
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',1,1.79821209714184498786e+09,1.68755999766290187835e-04,'{"task":{"conversation":[{"role":"user","content":"Do the task.","tool_calls":[],"tool_call_id":null}],"planner":{"name":"adaptive"},"budget":{"depth":8,"model_calls":40,"seconds":300.0,"observation_tokens":1024},"tools":null,"sampling":{},"answer_schema":null,"background":false},"type":"run_started"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',2,1.79821209797371411322e+09,8.10018349999154452234e-01,'{"tools":["list_items","get_item","create_order","set_lamp","read_reply"],"demonstrations":[],"type":"tools_offered"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',3,1.79821209799408221249e+09,8.30386419000205933116e-01,'{"number":1,"node":0,"turn":{"kind":"call","thought":"","calls":[{"name":"get_item","arguments":{"id":3},"id":"bcb7294fb","problem":""}],"text":""},"tokens":{"prompt":100,"cached":40,"completion":10},"others":[],"type":"proposed"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',4,1.79821209799417567254e+09,8.30479123000259278342e-01,'{"node":1,"parent":0,"turn":{"kind":"call","thought":"","calls":[{"name":"get_item","arguments":{"id":3},"id":"bcb7294fb","problem":""}],"text":""},"type":"node_added"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',5,1.79821209800761437416e+09,8.43918647999089444056e-01,'{"node":1,"index":0,"result":{"observation":"{\"id\":3,\"price\":30}","ok":true,"status":200,"request":{"source":"shop","method":"GET","url":"SHOP_URL/items/3","headers":{"Accept":"application/json, */*;q=0.8"},"body":null,"credentials":[]},"origin":"api","effect":null,"digest":"defa70b76bcd5311f4c2239f","repeats":0,"reply":null,"fault":null,"adds":[]},"type":"call_finished"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',6,1.79821209801065349576e+09,8.46957427998859202489e-01,'{"number":2,"node":1,"turn":{"kind":"answer","thought":"","calls":[],"text":"30."},"tokens":{"prompt":100,"cached":40,"completion":10},"others":[],"type":"proposed"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',7,1.79821209801075720781e+09,8.4706033099973865319e-01,'{"node":2,"parent":1,"turn":{"kind":"answer","thought":"","calls":[],"text":"30."},"type":"node_added"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',8,1.79821209801106143e+09,8.47365071998865460045e-01,'{"status":"completed","stop_reason":"answered","answer":"30.","node":2,"error":null,"evidence":[[1,0]],"type":"run_finished"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',1,1.79821209807351469998e+09,2.30121599997801240533e-03,'{"task":{"conversation":[{"role":"user","content":"Do the task.","tool_calls":[],"tool_call_id":null}],"planner":{"name":"adaptive"},"budget":{"depth":8,"model_calls":40,"seconds":300.0,"observation_tokens":1024},"tools":null,"sampling":{},"answer_schema":null,"background":false},"type":"run_started"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',2,1.79821209831050491333e+09,2.19082870999045553617e-01,'{"tools":["list_items","get_item","create_order","set_lamp","read_reply"],"demonstrations":[],"type":"tools_offered"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',3,1.79821209831719684606e+09,2.25775642998996772803e-01,'{"number":1,"node":0,"turn":{"kind":"call","thought":"","calls":[{"name":"get_item","arguments":{"id":999},"id":"d4ac10bf5","problem":""}],"text":""},"tokens":{"prompt":100,"cached":40,"completion":10},"others":[],"type":"proposed"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',4,1.79821209831729507443e+09,2.25873116000002482905e-01,'{"node":1,"parent":0,"turn":{"kind":"call","thought":"","calls":[{"name":"get_item","arguments":{"id":999},"id":"d4ac10bf5","problem":""}],"text":""},"type":"node_added"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',5,1.7982120983326468468e+09,2.41226559999631717801e-01,'{"node":1,"index":0,"result":{"observation":"HTTP 404: {\"detail\":\"No such item\"}","ok":false,"status":404,"request":{"source":"shop","method":"GET","url":"SHOP_URL/items/999","headers":{"Accept":"application/json, */*;q=0.8"},"body":null,"credentials":[]},"origin":"api","effect":null,"digest":"bf26a063c9c67e5300a1507e","repeats":0,"reply":null,"fault":null,"adds":[]},"type":"call_finished"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',6,1.79821209833742070194e+09,2.45999360999121563509e-01,'{"number":2,"node":1,"turn":{"kind":"call","thought":"","calls":[{"name":"get_item","arguments":{"id":4},"id":"1bd7a7704","problem":""}],"text":""},"tokens":{"prompt":100,"cached":40,"completion":10},"others":[],"type":"proposed"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',7,1.79821209833751606945e+09,2.46093878999090520665e-01,'{"node":2,"parent":1,"turn":{"kind":"call","thought":"","calls":[{"name":"get_item","arguments":{"id":4},"id":"1bd7a7704","problem":""}],"text":""},"type":"node_added"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',8,1.79821209834270358089e+09,0.251282760000322,'{"node":2,"index":0,"result":{"observation":"{\"id\":4,\"price\":40}","ok":true,"status":200,"request":{"source":"shop","method":"GET","url":"SHOP_URL/items/4","headers":{"Accept":"application/json, */*;q=0.8"},"body":null,"credentials":[]},"origin":"api","effect":null,"digest":"67cb6bb0737f4d379fd76431","repeats":0,"reply":null,"fault":null,"adds":[]},"type":"call_finished"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',9,1.79821209834662628168e+09,2.55204936000154702924e-01,'{"number":3,"node":2,"turn":{"kind":"call","thought":"","calls":[{"name":"create_order","arguments":{"item":4},"id":"83a53c94d","problem":""}],"text":""},"tokens":{"prompt":100,"cached":40,"completion":10},"others":[],"type":"proposed"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',10,1.79821209834673380852e+09,2.55311765999067574739e-01,'{"node":3,"parent":2,"turn":{"kind":"call","thought":"","calls":[{"name":"create_order","arguments":{"item":4},"id":"83a53c94d","problem":""}],"text":""},"type":"node_added"}');
INSERT INTO "events" VALUES('run_4b312041bc411a4c607931c1',11,1.79821209834761238091e+09,2.56190513999172253534e-01,'{"node":3,"index":0,"id":"write_7bdde85776be9baf7114666b","tool":"create_order","request":{"source":"shop","method":"POST","url":"SHOP_URL/orders","headers":{"Accept":"application/json, */*;q=0.8","Content-Type":"application/json"},"body":"{\"item\":4}","credentials":[]},"needs_approval":true,"warning":"","type":"write_intended"}');
INSERT INTO "events" VALUES('run_1ac2f5ba35956591e59b742c',9,1.79821209842465734476e+09,8.47401038998214062303e-01,'{"rating":"good","status":"completed","type":"run_rated"}');
CREATE TABLE replies (
	run VARCHAR(64) NOT NULL, 
	handle VARCHAR(32) NOT NULL, 
	status INTEGER, 
	content_type TEXT NOT NULL, 
	body BLOB NOT NULL, 
	hidden JSON NOT NULL, 
	PRIMARY KEY (run, handle), 
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
CREATE TABLE runs (
	position INTEGER NOT NULL, 
	id VARCHAR(64) NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	created DOUBLE NOT NULL, 
	process VARCHAR(64) NOT NULL, 
	rating VARCHAR(8), 
	PRIMARY KEY (position), 
	UNIQUE (id)
);
INSERT INTO "runs" VALUES(1,'run_1ac2f5ba35956591e59b742c','completed',1.79821209714184498786e+09,'6a69780522f04dbb','good');
INSERT INTO "runs" VALUES(2,'run_4b312041bc411a4c607931c1','waiting_approval',1.79821209807351469998e+09,'6affd9ddadb19130',NULL);
CREATE INDEX ix_runs_status ON runs (status);
CREATE INDEX ix_runs_rating ON runs (rating);
COMMIT;
