import os
import sys
from pathlib import Path

from cage_audit.arm import LEARNED_DEFENDERS
from cage_audit.files import project_file
from cage_audit.study import Study

# Jobs use the cage-audit beside this Python, whether or not its environment is activated.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

study = Study.model_validate(config)
OUT = study.output


wildcard_constraints:
    arm=r"[\w.+-]+",


def arm_options(wildcards):
    return study.arm_named[wildcards.arm].options()


def arm_inputs(wildcards):
    """What an arm's episodes depend on, besides its own row."""
    arm = study.arm_named[wildcards.arm]
    files = [project_file("patches") / f"{patch}.yaml" for patch in arm.patches]
    files.append(ancient(OUT / "compiled/engine"))
    if arm.defender in LEARNED_DEFENDERS:
        files.append(ancient(OUT / "compiled" / arm.defender))
        files.append(arm.weights or OUT / f"weights/{arm.defender}.sha256")
    return files


def audit_summaries(wildcards):
    arms, _ = study.audit
    return [OUT / f"summaries/{arm}.csv" for arm in arms]


def audit_notes(wildcards):
    _, notes = study.audit
    return [f"--note={note}" for note in notes]
