"""GitHub's JSON, with every field that its schemas require."""

LONG_AGO = "2020-01-01T00:00:00Z"
REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket")
_URL = "https://example.com/x"


def _all(value, names, suffix=""):
    return dict.fromkeys((name + suffix for name in names.split()), value)


def _urls(names):
    return _all(_URL, names, "_url") | {"url": _URL}


def _links(names):
    return {"_links": _all({"href": _URL}, names)}


def _dated(node, number):
    return {"id": number, "node_id": f"{node}_{number}"} | _all(LONG_AGO, "created updated", "_at")


def user(login):
    urls = "avatar events followers following gists html organizations received_events repos"
    kind = "Bot" if login.endswith("[bot]") else "User"
    return _urls(f"{urls} starred subscriptions") | {
        "login": login,
        "id": 1,
        "node_id": "U_1",
        "type": kind,
        "gravatar_id": None,
        "site_admin": False,
    }


def account(login):
    return (
        _dated("U", 1)
        | user(login)
        | _all(None, "bio blog company email location name hireable")
        | _all(0, "followers following public_gists public_repos")
        | {"user_view_type": "public"}
    )


def repository(name, **fields):
    urls = """archive assignees blobs branches collaborators comments commits compare contents
        contributors deployments downloads events forks git_commits git_refs git_tags hooks html
        issue_comment issue_events issues keys labels languages merges milestones notifications
        pulls releases stargazers statuses subscribers subscription tags teams trees clone git ssh
        svn"""
    owner, _, short = name.partition("/")
    return (
        _dated("R", 1)
        | _urls(urls)
        | _all(None, "description homepage language mirror_url pushed_at license")
        | _all(False, "fork archived disabled has_downloads has_projects has_wiki has_pages")
        | _all(0, "forks forks_count open_issues open_issues_count size watchers watchers_count")
        | {"name": short, "full_name": name, "owner": user(owner), "default_branch": "main"}
        | {"private": True, "has_issues": True, "stargazers_count": 0}
        | fields
    )


def issue(number, **fields):
    return (
        _dated("I", number)
        | _urls("comments events html labels repository")
        | _all(None, "assignee closed_at milestone user")
        | {"number": number, "state": "open", "labels": [], "locked": False, "comments": 0}
        | fields
    )


def label(name):
    unset = _all(None, "description archived_at archived_by")
    return _dated("L", 1) | unset | {"url": _URL, "name": name, "color": "fff", "default": False}


def event(number, kind, by, at, **fields):
    unset = _all(None, "commit_id commit_url performed_via_github_app")
    said = {"event": kind, "actor": user(by), "created_at": at}
    return _dated("E", number) | {"url": _URL} | unset | said | fields


def reaction(by, content):
    return _dated("RE", 1) | {"user": user(by), "content": content}


def commit(sha):
    nobody, place = _all(None, "author committer"), {"sha": sha, "url": _URL}
    inner = nobody | {"url": _URL, "message": "A commit", "comment_count": 0, "tree": place}
    fields = {"node_id": "C_1", "commit": inner, "parents": []}
    return _urls("html comments") | place | _all(user("alice"), "author committer") | fields


def branch(repo, ref, sha):
    return {"label": ref, "ref": ref, "sha": sha, "repo": repo, "user": repo["owner"]}


def pull(number, **fields):
    return (
        issue(number)
        | _urls("commits diff issue patch review_comment review_comments statuses")
        | _links("comments commits statuses html issue review_comments review_comment self")
        | _all(None, "merged_by merge_commit_sha merged_at auto_merge mergeable")
        | _all(0, "additions changed_files commits deletions review_comments")
        | _all(False, "merged maintainer_can_modify draft")
        | {"mergeable_state": "unknown"}
        | fields
    )


def comment(number, **fields):
    return _dated("IC", number) | _urls("html issue") | fields


def review(number, **fields):
    shape = {"id": number, "node_id": f"PRR_{number}", "pull_request_url": _URL}
    return shape | _links("html pull_request") | fields


def inline(number, **fields):
    return (
        _dated("PRRC", number)
        | _urls("html pull_request")
        | _links("self html pull_request")
        | {
            "diff_hunk": "",
            "reactions": {"url": _URL, "total_count": 0} | dict.fromkeys(REACTIONS, 0),
        }
        | fields
    )


def check_run(number, name, sha, conclusion, summary, finished, app):
    integration = _dated("A", 1) | _urls("external html") | {"name": app, "slug": app}
    integration |= {"owner": user("github"), "description": None, "permissions": {}, "events": []}
    output = {"title": None, "summary": summary, "text": None, "annotations_count": 0}
    return (
        _dated("CR", number)
        | _urls("html details")
        | _all(None, "started_at external_id check_suite")
        | {"name": name, "head_sha": sha, "conclusion": conclusion, "pull_requests": []}
        | {"status": "completed" if conclusion else "in_progress", "app": integration}
        | {"completed_at": finished if conclusion else None}
        | {"output": output | {"annotations_url": _URL}}
    )


def workflow_run(number, repo, sha):
    return (
        _dated("WR", number)
        | _urls("html jobs logs check_suite cancel rerun artifacts workflow")
        | _all(None, "head_branch status conclusion head_commit")
        | _all("CI", "display_title event path")
        | _all(1, "run_number workflow_id")
        | _all(repo, "repository head_repository")
        | {"head_sha": sha, "pull_requests": []}
    )


def job(run, check):
    shared = "id node_id name head_sha status conclusion created_at completed_at"
    return (
        {name: check[name] for name in shared.split()}
        | _urls("html run check_run")
        | _all(None, "workflow_name head_branch runner_id runner_name")
        | _all(None, "runner_group_id runner_group_name")
        | {"run_id": run, "started_at": LONG_AGO, "labels": []}
    )


def status(number, **fields):
    return _dated("S", number) | _urls("target avatar") | fields


def combined(repo, sha, statuses, total):
    states = {each["state"] for each in statuses}
    state = "failure" if states & {"failure", "error"} else "pending"
    return _urls("commit") | {
        "state": "success" if states == {"success"} else state,
        "sha": sha,
        "statuses": statuses,
        "total_count": total,
        "repository": repo,
    }
