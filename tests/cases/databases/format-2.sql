-- A small tracker in format 2. Once that is released, never write this again.
PRAGMA application_id = 1349799782;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'partof','001_first_schema','2026-12-30 05:54:58.634146+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'partof','002_evidence_and_patches','2026-12-30 05:54:58.657759+00:00');
CREATE TABLE "aliases" (
   "name" TEXT PRIMARY KEY,
   "tracker" TEXT
);
CREATE TABLE "cautions" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "item" TEXT,
   "login" TEXT,
   "at" TEXT,
   "url" TEXT,
   "text" TEXT, "kind" text not null default 'claim', "comment_id" integer, "pull" text, "rule" text not null default '', "fleeting" integer not null default 0,
   PRIMARY KEY ("tracker", "position")
);
CREATE TABLE "changes" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "date" TEXT,
   "commit" TEXT,
   "path" TEXT,
   "before" TEXT,
   "after" TEXT,
   "author" TEXT,
   "pull" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "changes" VALUES('example/project#7',0,'2026-01-02T00:00:00Z','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa','src/beta.py','old','fixed',NULL,5);
CREATE TABLE "claims" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "item" TEXT,
   "login" TEXT,
   "at" TEXT,
   "url" TEXT,
   "acknowledged_by" TEXT,
   "acknowledged_at" TEXT,
   "acknowledged_url" TEXT,
   "asks_approval" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "claims" VALUES('example/project#7',0,'src/alpha.py','user-a','2026-01-02T00:00:00Z','https://github.com/example/project/issues/7#issuecomment-1001',NULL,NULL,NULL,0);
CREATE TABLE "code" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "commit" TEXT,
   "committed_at" TEXT,
   "check" TEXT,
   "paths" TEXT,
   "moves" TEXT,
   "resume" TEXT, "counts_matches" integer not null default 0, "has_silent_rule" integer not null default 0, "history_pending" integer not null default 0,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "code" VALUES('example/project#7',0,'cccccccccccccccccccccccccccccccccccccccc','2026-01-11T00:00:00Z','test-1','["src/alpha.py","src/beta.py"]','[["old/alpha.py","src/alpha.py"]]','',0,0,0);
CREATE TABLE "comments" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "pull" TEXT,
   "body" TEXT,
   "author" TEXT,
   "association" TEXT,
   "url" TEXT,
   "created_at" TEXT,
   "updated_at" TEXT,
   "id" INTEGER,
   "minimized" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "comments" VALUES('example/project#7',0,NULL,'I''ll take src/alpha.py.','user-a','NONE','https://github.com/example/project/issues/7#issuecomment-1001','2026-01-02T00:00:00Z','2026-01-02T00:00:00Z',1001,0);
INSERT INTO "comments" VALUES('example/project#7',1,NULL,'I''ll take this one.','user-c','NONE','https://github.com/example/project/issues/7#issuecomment-1002','2026-01-03T00:00:00Z','2026-01-03T00:00:00Z',1002,0);
INSERT INTO "comments" VALUES('example/project#7',2,'example/project#20','''); drop table items; -- ','user-b','NONE','https://github.com/example/project/pull/20#issuecomment-1000','2026-01-04T00:00:00Z','2026-01-04T00:00:00Z',1000,0);
CREATE TABLE "coverage" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "item" TEXT,
   "pull" TEXT,
   "how" TEXT, "finishes" integer not null default 1,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "coverage" VALUES('example/project#7',0,'src/alpha.py','example/project#20','files',1);
INSERT INTO "coverage" VALUES('example/project#7',1,'src/beta.py','example/project#5','history',1);
CREATE TABLE "evidence" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "item" TEXT,
   "how" TEXT,
   "login" TEXT,
   "by" TEXT,
   "at" TEXT,
   "url" TEXT,
   "text" TEXT,
   "rule" TEXT,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "evidence" VALUES('example/project#7',0,'src/alpha.py','claimed','user-a','user-a','2026-01-02T00:00:00Z','https://github.com/example/project/issues/7#issuecomment-1001','I''ll take src/alpha.py.','commits');
INSERT INTO "evidence" VALUES('example/project#7',1,'src/alpha.py','finishes','user-a','user-a','2026-01-03T00:00:00Z','https://github.com/example/project/pull/20','Do the work','changes-its-file');
CREATE TABLE "findings" (
   "check_id" TEXT,
   "blob" TEXT,
   "finding" TEXT,
   PRIMARY KEY ("check_id", "blob")
);
CREATE TABLE "head_verdicts" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "commit" TEXT,
   "path" TEXT,
   "pull" INTEGER,
   "verdict" TEXT,
   "reason" TEXT,
   "lines" TEXT,
   "notes" TEXT,
   "severity" TEXT,
   "fix" TEXT,
   "line" INTEGER,
   "partial" INTEGER,
   "relevant" INTEGER, "crashes" integer not null default 0, "matches" text not null default '[]', "verdict_before" text, "matches_before" integer not null default 0,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "head_verdicts" VALUES('example/project#7',0,'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb','src/alpha.py',20,'old','Too long.','[2,4]','[{"code":"a","text":"B.","line":2,"harmless":false}]',NULL,NULL,4,0,1,0,'[]',NULL,0);
CREATE TABLE "history" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "date" TEXT,
   "commit" TEXT,
   "old" INTEGER,
   "fixed" INTEGER, "match_count" integer,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "history" VALUES('example/project#7',0,'2026-01-01T00:00:00Z','aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa',2,0,NULL);
CREATE TABLE "issues" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "repo" TEXT,
   "title" TEXT,
   "body" TEXT,
   "state" TEXT,
   "author" TEXT,
   "association" TEXT,
   "url" TEXT,
   "created_at" TEXT,
   "updated_at" TEXT,
   "assignees" TEXT,
   "number" INTEGER, "locked" integer not null default 0, "closed_at" text, "closed_by" text, "state_reason" text,
   PRIMARY KEY ("tracker", "position")
);
CREATE TABLE "items" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "key" TEXT,
   "label" TEXT,
   "path" TEXT,
   "group" TEXT,
   "source" TEXT,
   "url" TEXT,
   "problem" TEXT,
   "issue" TEXT,
   "claim_name" TEXT,
   "status" TEXT,
   "reason" TEXT,
   "listed" INTEGER,
   "checked" INTEGER,
   "struck" INTEGER,
   "parent" INTEGER,
   "comment_id" INTEGER,
   "line" INTEGER, "symbol" text, "under" text, "issue_done" integer not null default 0, "verdict" text,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "items" VALUES('example/project#7',0,'src/alpha.py','src/alpha.py','src/alpha.py','','- [ ] src/alpha.py','https://github.com/example/project/issues/7',NULL,NULL,'src/alpha.py','in_review','#20 by user-a is open (still old).',1,0,0,0,NULL,0,NULL,NULL,0,'old');
INSERT INTO "items" VALUES('example/project#7',1,'src/beta.py','src/beta.py','src/beta.py','','- [ ] src/beta.py','https://github.com/example/project/issues/7',NULL,NULL,'src/beta.py','done','The code is fixed; #5 merged on 2026-01-02.',1,0,0,0,NULL,1,NULL,NULL,0,'fixed');
CREATE TABLE "pulls" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "pull" TEXT,
   "repo" TEXT,
   "title" TEXT,
   "body" TEXT,
   "state" TEXT,
   "author" TEXT,
   "association" TEXT,
   "url" TEXT,
   "created_at" TEXT,
   "updated_at" TEXT,
   "closed_at" TEXT,
   "closed_by" TEXT,
   "head_sha" TEXT,
   "labels" TEXT,
   "files" TEXT,
   "closes" TEXT,
   "mentions" TEXT,
   "number" INTEGER,
   "draft" INTEGER,
   "landed" INTEGER,
   "complete" INTEGER, "edited_at" text, "mentioned_at" text, "checks" text, "linked_by_hand" text not null default '[]', "closes_by_commit" text not null default '[]', "closes_only_by_commit" text not null default '[]', "conflicts" integer,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "pulls" VALUES('example/project#7',0,'example/project#20','example/project','Do the work','Fixes #7','open','user-a','NONE','https://github.com/example/project/pull/20','2026-01-03T00:00:00Z','2026-01-05T00:00:00Z',NULL,NULL,NULL,'["x"]','["src/alpha.py"]','[{"repo":"example/project","number":7}]','[{"repo":"example/project","number":7}]',20,0,0,1,NULL,NULL,NULL,'[]','[]','[]',NULL);
CREATE TABLE "reviews" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "pull" TEXT,
   "author" TEXT,
   "association" TEXT,
   "state" TEXT,
   "url" TEXT,
   "submitted_at" TEXT,
   "id" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "reviews" VALUES('example/project#7',0,'example/project#20','maint-a','MEMBER','APPROVED','https://github.com/example/project/pull/20#pullrequestreview-1003','2026-01-05T00:00:00Z',1003);
CREATE TABLE "trackers" (
   "tracker" TEXT PRIMARY KEY,
   "repo" TEXT,
   "title" TEXT,
   "body" TEXT,
   "state" TEXT,
   "author" TEXT,
   "association" TEXT,
   "url" TEXT,
   "created_at" TEXT,
   "updated_at" TEXT,
   "assignees" TEXT,
   "number" INTEGER,
   "clone_url" TEXT,
   "sub_issues" TEXT,
   "resume" TEXT,
   "refreshed_at" TEXT,
   "definition" TEXT,
   "definition_file" TEXT,
   "complete" INTEGER,
   "rules" INTEGER
, "locked" integer not null default 0, "closed_at" text, "closed_by" text, "state_reason" text, "default_branch" text not null default 'main', "pushers" text not null default '[]', "gaps" text not null default '[]', "had_checklist" integer not null default 0, "saved_ns" integer not null default 0);
INSERT INTO "trackers" VALUES('example/project#7','example/project','Move to the new call','- [ ] src/alpha.py
- [ ] src/beta.py
','open','maint-a','MEMBER','https://github.com/example/project/issues/7','2026-01-01T00:00:00Z','2026-01-03T00:00:00Z','[]',7,'https://github.com/example/project.git','[]','','2026-01-11T00:00:00Z','{"issue":null,"root":"","claim_days":21,"claims_need_approval":true,"maintainers":[],"check":null,"auto_close":null,"contributors":{"text":"","reference_pull":null,"title":"{name}: part of {tracker}","requests":[],"mention":[]},"place":[],"ignore":[],"exempt":[]}',NULL,1,0,0,NULL,NULL,NULL,'main','[]','[]',0,1798610098612992336);
CREATE TABLE "unplaced" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "login" TEXT,
   "at" TEXT,
   "url" TEXT,
   "text" TEXT,
   "reason" TEXT,
   "candidates" TEXT,
   "comment_id" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "unplaced" VALUES('example/project#7',0,'user-c','2026-01-03T00:00:00Z','https://github.com/example/project/issues/7#issuecomment-1002','I''ll take this one.','It names no item.','[]',1002);
CREATE TABLE "verdicts" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "path" TEXT,
   "blob" TEXT,
   "verdict" TEXT,
   "reason" TEXT,
   "lines" TEXT,
   "notes" TEXT,
   "severity" TEXT,
   "fix" TEXT,
   "line" INTEGER,
   "partial" INTEGER,
   "relevant" INTEGER,
   "excerpt" TEXT,
   "runs" TEXT, "crashes" integer not null default 0, "matches" text not null default '[]', "symbols" text not null default '[]', "patch" text, "no_patch" text,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "verdicts" VALUES('example/project#7',0,'src/alpha.py','0000000000000000000000000000000000000000','old','Too long.','[2,4]','[{"code":"a","text":"B.","line":2,"harmless":false}]',NULL,NULL,4,0,1,'[[2,"x = 1"]]','[{"processes":2,"accumulation":1,"warmup":1,"scheduler_total":8,"scheduler_warmup":2,"positions":[2,4],"sizes":""}]',0,'[]','[]',NULL,NULL);
INSERT INTO "verdicts" VALUES('example/project#7',1,'src/beta.py','0000000000000000000000000000000000000000','fixed','The check says fixed.','[3]','[]',NULL,NULL,3,0,1,'[]','[]',0,'[]','[]',NULL,NULL);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX "idx_claims_tracker_item"
    ON "claims" ("tracker", "item");
CREATE INDEX "idx_coverage_tracker_item"
    ON "coverage" ("tracker", "item");
CREATE INDEX "idx_pulls_tracker_pull"
    ON "pulls" ("tracker", "pull");
CREATE INDEX "idx_verdicts_tracker_path"
    ON "verdicts" ("tracker", "path");
CREATE VIEW "remaining" AS select * from board where status != 'done';
CREATE VIEW "pull_coverage" AS 
        select c.tracker, c.pull, c.item, i.path, c.how,
            case when p.landed or c.how = 'history' then 'merged' else p.state end as state,
            p.author, p.url, p.closed_at, h.verdict as verdict_at_head
        from coverage c
        join items i on i.tracker = c.tracker and i.key = c.item
        left join pulls p on p.tracker = c.tracker and p.pull = c.pull
        left join head_verdicts h on h.tracker = c.tracker and h.pull = p.number and h.path = i.path
        order by c.tracker, c.position;
CREATE VIEW "burn_down" AS select tracker, date, "commit", old, fixed from history order by tracker, position;
CREATE VIEW "board" AS 
        select i.tracker, i.position, i.key, i.label, i.path, i.listed, i.checked,
            case when i.symbol is null then v.verdict else i.verdict end as verdict, i.status, i.reason,
            (select group_concat(login, ' ') from claims c where c.tracker = i.tracker and c.item = i.key)
                as claimants,
            (select group_concat(pull, ' ') from coverage c where c.tracker = i.tracker and c.item = i.key)
                as pulls
        from items i left join verdicts v on v.tracker = i.tracker and v.path = i.path
        order by i.tracker, i.position;
COMMIT;
