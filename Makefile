SHELL := /bin/bash
MAKEFLAGS += --no-print-directory

# ROS's packages belong to the Python beside roslaunch, or else to the system's; the first on PATH may be neither.
PYTHON ?= $(firstword $(realpath $(dir $(shell command -v roslaunch || echo /usr/bin/))python3) /usr/bin/python3)

ROS_PACKAGES := ros-core catkin cmake g++ python3-venv python3-tk rosbash python3-rospy python3-roslz4 python3-tf2-ros \
	python3-diagnostic-msgs python3-sensor-msgs python3-std-srvs python3-visualization-msgs ros-message-generation \
	ros-geometry-msgs ros-sensor-msgs ros-std-msgs libgeometry-msgs-dev libsensor-msgs-dev libstd-msgs-dev
TEST_PACKAGES := xauth xvfb git python3-cv-bridge

VENV := scripts/venv.sh $(PYTHON) .venv
SOURCED := source .catkin/devel/setup.bash &&
ON_ROS2 := scripts/ros2/isolated.sh

.PHONY: setup setup-test setup-ros2 lock demo demo-ros2 lint test test-ros2 test-newest test-install bench model

setup:
	@scripts/apt.sh $(ROS_PACKAGES)
	@$(VENV) --editable .
	@scripts/build.sh
	@.venv/bin/python -c "from facs_au.landmarks.weights import fetch; fetch()"

setup-test: setup
	@scripts/apt.sh $(TEST_PACKAGES)
	@$(VENV) --editable '.[test]'

# It needs no ROS 1. STAND_INS are further message packages of scripts/ros2/messages to build.
setup-ros2:
	@scripts/apt.sh cmake g++ make python3-dev python3-venv
	@$(VENV) --editable .
	@scripts/ros2/build.sh $(STAND_INS)
	@.venv/bin/python -c "from facs_au.landmarks.weights import fetch; fetch()"

# The newest versions that pyproject.toml allows, for every Python that it allows. PyTorch's build depends on the
# machine, so the `appearance` extra is left out. The last line checks that pip accepts what uv chose.
lock:
	@scripts/venv.sh $(PYTHON) build/uv uv
	build/uv/bin/uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra test --no-annotate \
		--custom-compile-command "make lock" pyproject.toml --output-file requirements.lock
	build/uv/bin/pip install --quiet --dry-run --ignore-installed --constraint requirements.lock '.[test]'

demo: setup
	@$(SOURCED) .venv/bin/python scripts/demo.py

demo-ros2: setup-ros2
	@$(ON_ROS2) .venv/bin/python scripts/demo.py

lint: setup-test
	.venv/bin/ruff check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

test: lint
	$(SOURCED) .venv/bin/pytest -m "not install" $(TEST_OPTIONS)

# On a busy machine DDS can take seconds to connect a new node, which loses a test's only message. So what fails runs once more.
ROS2_TESTS = $(ON_ROS2) .venv/bin/pytest test/ros -m "not install" $(TEST_OPTIONS)
test-ros2: STAND_INS = hri_msgs
test-ros2: setup-ros2
	@$(VENV) --editable '.[test]'
	$(ROS2_TESTS) || $(ROS2_TESTS) --last-failed --last-failed-no-failures all

# All that needs no ROS, on the Python of .python-version.
test-newest:
	@scripts/venv.sh python$(file <.python-version) build/newest --editable '.[test,appearance]'
	build/newest/bin/pytest --ignore test/ros $(TEST_OPTIONS)

# Installs the package as users do, into new environments, so it downloads every dependency again.
test-install: setup-test
	.venv/bin/pytest test/ros/test_install.py $(TEST_OPTIONS)

bench: setup-test setup-ros2
	$(SOURCED) .venv/bin/python benchmarks/run.py
	$(ON_ROS2) .venv/bin/python benchmarks/live.py

DATA ?= ../shared/data
WORK ?= build/model
START ?= test/released/model-4.npz

model: setup
	@$(VENV) --editable '.[appearance]'
	scripts/model.sh $(DATA) $(WORK) $(START)
