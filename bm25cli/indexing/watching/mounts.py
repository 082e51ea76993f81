"""Which file systems report every change, and whether something was mounted. Linux only."""

import os
import select

# On any other, such as NFS, SMB or FUSE, files can change without this kernel taking part.
_LOCAL = {
    *("ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "zfs", "f2fs", "jfs", "reiserfs", "nilfs2", "overlay"),
    *("tmpfs", "ramfs", "rootfs", "vfat", "exfat", "ntfs3", "hfsplus", "squashfs", "erofs", "iso9660", "udf"),
}


class Mounts:
    def __init__(self) -> None:
        self._table = open("/proc/self/mountinfo", "rb")  # noqa: SIM115
        self._poller = select.poll()
        self._poller.register(self._table, select.POLLPRI)
        self._lines = set(self._table)
        self.silent = silent_devices(self._lines)

    def changed_points(self) -> list[bytes]:
        """Where something was mounted or unmounted since the last call."""
        if not self._poller.poll(0):
            return []
        self._table.seek(0)
        before, self._lines = self._lines, set(self._table)
        self.silent = silent_devices(self._lines)
        return [line.split()[4].decode("unicode_escape").encode("latin-1") for line in before ^ self._lines]

    def close(self) -> None:
        self._table.close()


def silent_devices(lines: set[bytes]) -> dict[int, str]:
    """The type of each file system that cannot be relied on for events."""
    devices = {}
    for line in lines:
        kind = os.fsdecode(line.partition(b" - ")[2].partition(b" ")[0])
        if kind not in _LOCAL:
            devices[os.makedev(*map(int, line.split()[2].split(b":")))] = kind
    return devices
