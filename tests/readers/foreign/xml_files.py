"""Writes small MSCCL algorithm files."""


def step(kind, src="i-1", dst="o-1", cnt=1, dep=(-1, -1), hasdep=0):
    """An address is a buffer's letter and a chunk, as in `o3`."""
    return (
        f'type="{kind}" srcbuf="{src[0]}" srcoff="{src[1:]}" dstbuf="{dst[0]}" dstoff="{dst[1:]}" cnt="{cnt}" '
        f'depid="{dep[0]}" deps="{dep[1]}" hasdep="{hasdep}"'
    )


def nop(dep=(-1, -1), hasdep=0):
    return step("nop", cnt=0, dep=dep, hasdep=hasdep)


def tb(*steps, send=-1, recv=-1, chan=0):
    return f'send="{send}" recv="{recv}" chan="{chan}"', steps


def algo(blocks, gpus=2, scratch=0, declared=(0, 0), **attributes):
    """`blocks(gpu)` gives that gpu's tbs. An attribute of None is left out."""
    values = {"name": "test", "proto": "Simple", "nchannels": 2, "nchunksperloop": gpus, "ngpus": gpus}
    values |= {"coll": "allgather", "inplace": 1, "outofplace": 0, "minBytes": 0, "maxBytes": 4096, **attributes}
    lines = ["<algo " + " ".join(f'{key}="{value}"' for key, value in values.items() if value is not None) + ">"]
    for gpu in range(gpus):
        size = scratch[gpu] if isinstance(scratch, tuple) else scratch
        lines.append(f'  <gpu id="{gpu}" i_chunks="{declared[0]}" o_chunks="{declared[1]}" s_chunks="{size}">')
        for number, (peers, steps) in enumerate(blocks(gpu)):
            lines.append(f'    <tb id="{number}" {peers}>')
            lines += [f'      <step s="{index}" {text}/>' for index, text in enumerate(steps)]
            lines.append("    </tb>")
        lines.append("  </gpu>")
    return "\n".join([*lines, "</algo>", ""])


def swap(chunks=1, extra=lambda gpu: [], **attributes):
    """An allgather in which both gpus send their block and then receive the other's."""

    def blocks(gpu):
        steps = step("s", "i0", cnt=chunks), step("r", dst=f"o{(1 - gpu) * chunks}", cnt=chunks)
        return [tb(*steps, send=1 - gpu, recv=1 - gpu), *extra(gpu)]

    return algo(blocks, nchunksperloop=2 * chunks, **attributes)


def ring_allreduce(gpus=3, chunks=1, **attributes):
    def blocks(gpu):
        def at(back):
            return (gpu - back) % gpus * chunks

        steps = [step("s", f"i{at(0)}", cnt=chunks)]
        steps += [step("rrs", f"i{at(back)}", cnt=chunks) for back in range(1, gpus - 1)]
        steps.append(step("rrcs", f"i{at(-1)}", f"o{at(-1)}", chunks))
        steps += [step("rcs", dst=f"o{at(back)}", cnt=chunks) for back in range(gpus - 2)]
        steps.append(step("r", dst=f"o{at(-2)}", cnt=chunks))
        return [tb(*steps, send=(gpu + 1) % gpus, recv=(gpu - 1) % gpus)]

    return algo(blocks, gpus, coll="allreduce", nchunksperloop=gpus * chunks, **attributes)
