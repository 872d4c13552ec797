-- What `partof refresh` of the first release wrote. Never regenerate it: later releases must still open this.
PRAGMA application_id = 1349799782;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'partof','001_first_schema','2026-12-26 09:49:53.382291+00:00');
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
   "text" TEXT,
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
INSERT INTO "changes" VALUES('example/project#7',0,'2026-01-03T00:00:00Z','dc651cddb68468aea995d04e0e42efd706576b85','src/beta.py','old','fixed','user-b',9);
INSERT INTO "changes" VALUES('example/project#7',1,'2026-01-04T00:00:00Z','d9633a01707263e03733997f3d89d42902d405ee','src/gamma.py',NULL,'old',NULL,11);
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
INSERT INTO "claims" VALUES('example/project#7',0,'src/alpha.py','user-a','2026-01-02T00:00:00Z','https://github.com/example/project/issues/7#issuecomment-1002',NULL,NULL,NULL,0);
CREATE TABLE "code" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "commit" TEXT,
   "committed_at" TEXT,
   "check" TEXT,
   "paths" TEXT,
   "moves" TEXT,
   "resume" TEXT,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "code" VALUES('example/project#7',0,'d9633a01707263e03733997f3d89d42902d405ee','2026-01-04T00:00:00Z','pattern-1-cba0b02a62605f72','["src/alpha.py","src/beta.py","src/gamma.py"]','[]','{"commit":"d9633a01707263e03733997f3d89d42902d405ee","rules":"8090396e2c692b140440a363","inputs":"3c142693014ec458796e13f4"}');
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
INSERT INTO "comments" VALUES('example/project#7',0,NULL,'I''ll take src/alpha.py.','user-a','NONE','https://github.com/example/project/issues/7#issuecomment-1002','2026-01-02T00:00:00Z','2026-01-02T00:00:00Z',1002,0);
INSERT INTO "comments" VALUES('example/project#7',1,'example/project#20','Thanks.','maint-a','MEMBER','https://github.com/example/project/pull/20#issuecomment-1000','2026-01-04T00:00:00Z','2026-01-04T00:00:00Z',1000,0);
CREATE TABLE "coverage" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "item" TEXT,
   "pull" TEXT,
   "how" TEXT,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "coverage" VALUES('example/project#7',0,'src/alpha.py','example/project#20','files');
INSERT INTO "coverage" VALUES('example/project#7',1,'src/beta.py','example/project#9','history');
CREATE TABLE "findings" (
   "check_id" TEXT,
   "blob" TEXT,
   "finding" TEXT,
   PRIMARY KEY ("check_id", "blob")
);
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','1ff0b014460dc4809b39056d62c941e58fe35252','{"verdict":"old","reason":"The old pattern occurs once, on line 1.","line":1,"lines":[1]}');
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','a67a76e0b40c206058f60e5197ca986e34c3a521','{"verdict":"fixed","reason":"The old pattern does not occur.","relevant":false}');
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','c7d08625bd766f32e77903a37c461b9982ae81d3','{"verdict":"old","reason":"The old pattern occurs once, on line 1.","line":1,"lines":[1]}');
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','db8dc4d2a1b676272718fd64f9679aedfac364d1','{"verdict":"old","reason":"The old pattern occurs once, on line 1.","line":1,"lines":[1]}');
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','03e262e216be5501c1859c7decb6f5c35c74054e','{"verdict":"old","reason":"The old pattern occurs once, on line 1.","line":1,"lines":[1]}');
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','74a904416e4b93df2de69439212fb8a32d233513','{"verdict":"old","reason":"The old pattern occurs once, on line 1.","line":1,"lines":[1]}');
INSERT INTO "findings" VALUES('pattern-1-cba0b02a62605f72','1bf4495d820b47cd43b0fabfdf12e7efe20c24c2','{"verdict":"fixed","reason":"The old pattern does not occur.","relevant":false}');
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
   "relevant" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "head_verdicts" VALUES('example/project#7',0,'e360090b48eb6289445e8dd648aacd91859b39d0','src/alpha.py',20,'fixed','The old pattern does not occur.','[]','[]',NULL,NULL,NULL,0,0);
CREATE TABLE "history" (
   "tracker" TEXT REFERENCES "trackers"("tracker"),
   "position" INTEGER,
   "date" TEXT,
   "commit" TEXT,
   "old" INTEGER,
   "fixed" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "history" VALUES('example/project#7',0,'2025-12-01T00:00:00Z','ba916cfaf2a3c30f61c0ae869f8f1e6cc5e07ee5',2,0);
INSERT INTO "history" VALUES('example/project#7',1,'2026-01-02T00:00:00Z','c8949e5eb27702c958d10206fb7307867f0671c4',2,0);
INSERT INTO "history" VALUES('example/project#7',2,'2026-01-03T00:00:00Z','dc651cddb68468aea995d04e0e42efd706576b85',1,1);
INSERT INTO "history" VALUES('example/project#7',3,'2026-01-04T00:00:00Z','d9633a01707263e03733997f3d89d42902d405ee',2,1);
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
   "number" INTEGER,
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
   "line" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "items" VALUES('example/project#7',0,'src/alpha.py','src/alpha.py','src/alpha.py','','- [ ] src/alpha.py','https://github.com/example/project/issues/7',NULL,NULL,'src/alpha.py','in_review','#20 by user-a is open (fixes it).',1,0,0,0,NULL,0);
INSERT INTO "items" VALUES('example/project#7',1,'src/beta.py','src/beta.py','src/beta.py','','- [ ] src/beta.py','https://github.com/example/project/issues/7',NULL,NULL,'src/beta.py','done','The code is fixed; #9 merged on 2026-01-03.',1,0,0,0,NULL,1);
INSERT INTO "items" VALUES('example/project#7',2,'src/gamma.py','gamma.py','src/gamma.py','src',NULL,'https://github.com/example/project/issues/7',NULL,NULL,'src/gamma.py','free','The code is old, and nobody has claimed it.',0,NULL,0,0,NULL,NULL);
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
   "complete" INTEGER,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "pulls" VALUES('example/project#7',0,'example/project#20','example/project','Do the work','Fixes #7','open','user-a','NONE','https://github.com/example/project/pull/20','2026-01-03T00:00:00Z','2026-01-05T00:00:00Z',NULL,NULL,'e360090b48eb6289445e8dd648aacd91859b39d0','[]','["src/alpha.py"]','[{"repo":"example/project","number":7}]','[{"repo":"example/project","number":7}]',20,0,0,1);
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
INSERT INTO "reviews" VALUES('example/project#7',0,'example/project#20','maint-a','MEMBER','APPROVED','https://github.com/example/project/pull/20#pullrequestreview-1001','2026-01-05T00:00:00Z',1001);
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
);
INSERT INTO "trackers" VALUES('example/project#7','example/project','Move to the new call','- [ ] src/alpha.py
- [ ] src/beta.py
','open','maint-a','MEMBER','https://github.com/example/project/issues/7','2026-01-01T00:00:00Z','2026-01-02T00:00:00Z','[]',7,'https://github.com/example/project.git','[]','','2026-12-26T09:49:52Z','{"issue":"example/project#7","root":"","claim_days":21,"maintainers":[],"check":{"kind":"pattern","files":["src/*.py"],"exclude":[],"pattern":null,"language":null,"regex":"old_call","fix":null},"auto_close":null,"contributors":{"text":"","reference_pull":null,"title":"{name}: part of {tracker}","requests":[],"mention":[]},"place":[],"ignore":[],"exempt":[]}','/gone/t.toml',1,3);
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
   "runs" TEXT,
   PRIMARY KEY ("tracker", "position")
);
INSERT INTO "verdicts" VALUES('example/project#7',0,'src/alpha.py','1ff0b014460dc4809b39056d62c941e58fe35252','old','The old pattern occurs once, on line 1.','[1]','[]',NULL,NULL,1,0,1,'[[1,"a = old_call(2)"]]','[]');
INSERT INTO "verdicts" VALUES('example/project#7',1,'src/beta.py','a67a76e0b40c206058f60e5197ca986e34c3a521','fixed','The old pattern does not occur.','[]','[]',NULL,NULL,NULL,0,1,'[]','[]');
INSERT INTO "verdicts" VALUES('example/project#7',2,'src/gamma.py','c7d08625bd766f32e77903a37c461b9982ae81d3','old','The old pattern occurs once, on line 1.','[1]','[]',NULL,NULL,1,0,1,'[[1,"c = old_call()"]]','[]');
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
CREATE VIEW "board" AS 
        select i.tracker, i.position, i.key, i.label, i.path, i.listed, i.checked,
            v.verdict, i.status, i.reason,
            (select group_concat(login, ' ') from claims c where c.tracker = i.tracker and c.item = i.key)
                as claimants,
            (select group_concat(pull, ' ') from coverage c where c.tracker = i.tracker and c.item = i.key)
                as pulls
        from items i left join verdicts v on v.tracker = i.tracker and v.path = i.path
        order by i.tracker, i.position;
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
COMMIT;
