-- Rules that soft-serve has no setting for. It runs them on each database connection, as the tail of a pragma.
-- It changes a repo's row before its folder, so a refusal here leaves the disk alone.

-- Any user could take a free name, or put a folder inside another repo with a name like `pcloud.git/x`.
CREATE TEMP TRIGGER only_admins_create_repos BEFORE INSERT ON repos
WHEN NOT (SELECT admin FROM users WHERE id = NEW.user_id)
BEGIN SELECT RAISE(ABORT, 'only an admin may create a repo'); END;

-- A repo renamed to a path inside another one is served in its place.
CREATE TEMP TRIGGER repos_keep_their_names BEFORE UPDATE OF name ON repos
BEGIN SELECT RAISE(ABORT, 'a repo cannot be renamed'); END;

-- Every user reads a public repo. A push to a free name makes one, and so can any writer.
CREATE TEMP TRIGGER repos_start_private BEFORE INSERT ON repos WHEN NOT NEW.private
BEGIN SELECT RAISE(ABORT, 'a repo must be private'); END;

CREATE TEMP TRIGGER repos_stay_private BEFORE UPDATE OF private ON repos WHEN NOT NEW.private
BEGIN SELECT RAISE(ABORT, 'a repo must be private'); END;

-- Users could rename themselves, and so keep their access when it is revoked by name.
CREATE TEMP TRIGGER users_keep_their_names BEFORE UPDATE OF username ON users
WHEN EXISTS (SELECT 1 FROM public_keys WHERE user_id = OLD.id)
BEGIN SELECT RAISE(ABORT, 'a user who has a key cannot be renamed'); END;

-- Any writer could delete a repo. Only an admin still can once every grant is gone.
CREATE TEMP TRIGGER shared_repos_stay BEFORE DELETE ON repos
WHEN EXISTS (SELECT 1 FROM collabs WHERE repo_id = OLD.id)
BEGIN SELECT RAISE(ABORT, 'a repo with collaborators cannot be deleted'); END;
