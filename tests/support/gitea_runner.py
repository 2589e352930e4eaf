"""The runner's side of Gitea Actions, to get a job's real event and token. It runs no step."""

import httpx

from support.gitea_server import until
from support.github_state import now


class Runner:
    def __init__(self, hub, name):
        self._url, self._headers = f"{hub.url}/api/actions/runner.v1.RunnerService", {}
        token = hub.ask("POST", f"/repos/{name}/actions/runners/registration-token")["token"]
        me = self._call("Register", name="test", token=token, labels=["ubuntu-latest"])["runner"]
        self._headers = {"x-runner-uuid": me["uuid"], "x-runner-token": me["token"]}

    def next_task(self):
        return until(lambda: self._call("FetchTask").get("task"))

    def finish(self, task, exit_code, log):
        rows = [{"time": now(), "content": line} for line in log.splitlines()]
        self._call("UpdateLog", taskId=task["id"], rows=rows, noMore=True)
        result = "RESULT_FAILURE" if exit_code else "RESULT_SUCCESS"
        self._call("UpdateTask", state={"id": task["id"], "result": result, "stoppedAt": now()})

    def _call(self, method, **message):
        reply = httpx.post(
            f"{self._url}/{method}", json=message, headers=self._headers, trust_env=False
        )
        assert reply.is_success, reply.text
        return reply.json()
