"""Usage: launch.py FILE NAME:=VALUE...

Starts the nodes of one of our ROS 2 launch files where there is no `ros2 launch`, which the wheels lack. It knows only
the tags and substitutions that those files use, and refuses any other.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ament_index_python import get_package_prefix

END_S = 10.0
_PARTS = re.compile(r"\$\(|[)' ]|[^$)' ]+|\$")


class Command(NamedTuple):
    words: list[str]
    environment: dict[str, str]
    respawn: bool
    required: bool

    def start(self) -> subprocess.Popen:
        print(f"process[{Path(self.words[0]).name}] started", flush=True)
        return subprocess.Popen(self.words, env=self.environment)


def executable(name: str, package: str) -> str:
    return f"{get_package_prefix(package)}/lib/{package}/{name}"


def output_of(command: str, on_stderr: str) -> str:
    done = subprocess.run(shlex.split(command), stdout=subprocess.PIPE, text=True)
    return sys.exit(1) if done.returncode else done.stdout


class Reader:
    def __init__(self, arguments: dict[str, str]) -> None:
        self.commands: list[Command] = []
        self._values, self._environment, self._shared = arguments, dict(os.environ), []
        self._substitutions = {
            "var": lambda name: self._values[name],
            "dirname": lambda: str(self._file.parent),
            "anon": lambda name: f"{name}_{uuid.uuid4().hex}",
            "equals": lambda left, right: str(left == right),
            "exec-in-pkg": executable,
            "command": output_of,
        }

    def read(self, file: Path) -> None:
        self._file = file
        self._follow(ElementTree.parse(file).getroot())

    def _follow(self, parent: ElementTree.Element) -> None:
        for element in filter(self._applies, parent):
            given = {key: self._expand(text) for key, text in element.items() if key != "description"}
            match element.tag:
                case "arg" if given["name"] not in self._values:
                    self._values[given["name"]] = given["default"] if "default" in given else sys.exit(given["name"])
                case "arg":
                    pass
                case "let":
                    self._values[given["name"]] = given["value"]
                case "set_env":
                    self._environment[given["name"]] = given["value"]
                case "set_parameter":
                    self._shared += ["-p", f"{given['name']}:={given['value']}"]
                case "push_ros_namespace":
                    self._shared += ["-r", f"__ns:=/{given['namespace'].strip('/')}"]
                case "group":
                    self._follow(element)
                case "include":
                    self._values |= {each.get("name"): self._expand(each.get("value")) for each in element}
                    self.read(Path(given["file"]))
                case "node":
                    self._add_node(element, given)
                case _:
                    sys.exit(f"{self._file}: <{element.tag}> is not known here")

    def _add_node(self, element: ElementTree.Element, given: dict[str, str]) -> None:
        words = [executable(given["exec"], given["pkg"]), "--ros-args", *self._shared]
        for each in element:
            if each.tag == "param":
                text = json.dumps(self._expand(each.get("value")), ensure_ascii=False)
                words += ["-p", f"{each.get('name')}:={text}"]
            else:
                words += ["-r", f"{each.attrib['from']}:={self._expand(each.get('to'))}"]
        respawn, required = given.get("respawn") == "true", given.get("on_exit") == "shutdown"
        self.commands.append(Command(words, dict(self._environment), respawn, required))

    def _applies(self, element: ElementTree.Element) -> bool:
        def holds(text: str) -> bool:
            return {"true": True, "1": True, "false": False, "0": False}[self._expand(text).lower()]

        return holds(element.get("if", "true")) and not holds(element.get("unless", "false"))

    def _expand(self, text: str) -> str:
        """Each open `$(` has its words so far on the stack, and whether it is inside single quotes."""
        stack, quoted = [[""]], [True]
        for part in _PARTS.findall(text):
            if part == "$(":
                stack.append([""])
                quoted.append(False)
            elif part == "'" and len(stack) > 1:
                quoted[-1] = not quoted[-1]
            elif part == " " and not quoted[-1]:
                stack[-1].append("")
            elif part == ")" and not quoted[-1]:
                (name, *arguments), _ = stack.pop(), quoted.pop()
                stack[-1][-1] += self._substitutions[name](*arguments)
            else:
                stack[-1][-1] += part
        return stack[0][0]


def supervise(commands: list[Command]) -> None:
    ending = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: ending.append(True))
    running = {command.start(): command for command in commands}
    while not ending:
        for process in [each for each in running if each.poll() is not None]:
            if (command := running.pop(process)).respawn:
                running[command.start()] = command
            ending += [command] * command.required
        time.sleep(0.05)
    for process in running:
        process.send_signal(signal.SIGINT)
    for process in running:
        try:
            process.wait(END_S)
        except subprocess.TimeoutExpired:
            print(f"{process.args[0]} does not end; escalating to SIGKILL", flush=True)
            process.kill()


if __name__ == "__main__":
    reader = Reader(dict(argument.split(":=", 1) for argument in sys.argv[2:]))
    reader.read(Path(get_package_prefix("facs_au"), "share/facs_au/launch/ros2", sys.argv[1]))
    supervise(reader.commands)
