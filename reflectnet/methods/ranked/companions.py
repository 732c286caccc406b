"""The checker, on the runner's device and in its precision. It writes its answers out, so it has no int8 form."""

from collections.abc import Sequence

from reflectnet.config import Precision
from reflectnet.errors import UserError
from reflectnet.methods.runner import Runner
from reflectnet.models.batch import in_batches
from reflectnet.models.checker import Asked, Checker, Reply
from reflectnet.models.model import Companion
from reflectnet.system import hardware


class CheckerRunner:
    def __init__(self, companion: Companion, rank: int, runner: Runner) -> None:
        self._runner = runner
        self.network = Checker(companion.source, rank).eval()
        try:
            self.network.restore(dict(companion.weights))
        except ValueError as error:
            raise UserError(f"The model's checker.safetensors is damaged or absent: {error}") from error
        overflows = runner.precision == "fp16"  # as T5 does there
        self._precision: Precision = "fp32" if overflows else runner.precision
        if runner.is_frozen:
            self.network.freeze(hardware.TYPES[self._precision])
        self.network.to(runner.device)

    def __call__(self, asked: Sequence[Asked], answers: Sequence[Sequence[str]]) -> list[Reply]:
        """For each text, the checker's own reply, and how likely it finds each of the answers."""
        device = self._runner.device
        prompts = self.network.prompts(asked)
        batch_size = 1 if device.type == "cpu" else self._runner.batch_size  # its answers' lengths would pad a batch
        replies: dict[int, Reply] = {}
        for rows in in_batches(dict(enumerate(map(len, prompts))), batch_size, device):
            with hardware.autocast(device, self._precision):
                read = self.network.read([prompts[row] for row in rows], [answers[row] for row in rows])
            replies.update(zip(rows, read, strict=True))
        return [replies[row] for row in range(len(prompts))]
