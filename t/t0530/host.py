"""Hosts the repositories and the wheels of a directory on loopback, and prints its port.

Any job's token can fetch, and only write-token can push. A wheel needs none.
"""

import base64
import os
import subprocess
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Host(SimpleHTTPRequestHandler):
    def refuse(self, status, header=""):
        self.wfile.write(f"HTTP/1.0 {status}\r\n{header}\r\n".encode())

    def do_GET(self):
        if self.path.endswith(".whl"):
            return super().do_GET()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        given = self.headers.get("Authorization", "").partition(" ")[2]
        user, _, token = base64.b64decode(given).decode().partition(":")
        if token not in ("read-token", "write-token"):
            return self.refuse("401 Unauthorized", 'WWW-Authenticate: Basic realm="host"\r\n')
        if "receive-pack" in self.path and token != "write-token":
            return self.refuse("403 Forbidden")
        path, _, query = self.path.partition("?")
        variables = {
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROJECT_ROOT": os.getcwd(),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "HTTP_GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REMOTE_USER": user,
            "REQUEST_METHOD": self.command,
        }
        answer = subprocess.check_output(
            ["git", "http-backend"], input=body, env=os.environ | variables
        )
        return self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET


os.chdir(sys.argv[1])
server = ThreadingHTTPServer(("127.0.0.1", 0), Host)
print(server.server_port, flush=True)
server.serve_forever()
