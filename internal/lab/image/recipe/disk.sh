#!/bin/sh
# Makes kernel, initrd, disk.raw and versions in the current folder. It runs as
# root or under fakeroot, beside a copy of this folder.
# Usage: disk.sh ROOT.TAR IFCFG.TAR
set -eu
umask 022

mkdir root
tar -xpf "$1" -C root --exclude='./dev/*'
tar -xpf "$2" -C root
(cd recipe/root && find . -type f) | while read -r file; do
	install -Dm644 "recipe/root/$file" "root/$file"
done
cp root/opt/lab/versions versions
mv root/boot/vmlinuz-* kernel

# Nothing is enabled but the lab's own units, and what only slows the boot is masked.
units=root/etc/systemd/system
rm -r $units/*.wants $units/dbus-org.*
mkdir $units/sysinit.target.wants
ln -s ../lab-agent.service ../lab-upstream.service $units/sysinit.target.wants
for unit in getty.target systemd-logind.service timers.target ldconfig.service systemd-hwdb-update.service \
	systemd-journal-catalog-update.service systemd-sysusers.service systemd-firstboot.service \
	systemd-binfmt.service proc-sys-fs-binfmt_misc.automount dev-hugepages.mount dev-mqueue.mount \
	sys-fs-fuse-connections.mount sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount \
	modprobe@.service systemd-journal-flush.service systemd-update-done.service; do
	ln -s /dev/null $units/$unit
done
mkdir root/etc/systemd/system-generators
for name in getty gpt-auto hibernate-resume rc-local run ssh system-update sysv tpm2; do
	ln -s /dev/null root/etc/systemd/system-generators/systemd-$name-generator
done
: >root/etc/cloud/cloud-init.disabled

# Each back end brings its own way to keep resolv.conf.
rm root/etc/resolv.conf root/usr/sbin/resolvconf
: >root/etc/resolv.conf
echo lab >root/etc/hostname
printf '127.0.0.1 localhost\n127.0.1.1 lab\n::1 localhost\n' >root/etc/hosts
echo 6c61626c61626c61626c61626c616200 >root/etc/machine-id
# The host's mirror has no place in the guest.
rm -f root/etc/apt/sources.list

mkdir -p initramfs/bin initramfs/dev initramfs/root
cp root/usr/bin/busybox initramfs/bin
install -m755 recipe/init initramfs/init
for module in virtio_blk virtio-rng failover net_failover virtio_net; do
	cp "$(find root/usr/lib/modules -name $module.ko.xz)" initramfs
done
(cd initramfs && find . | cpio --quiet -o -H newc -R 0:0) >initrd

mke2fs -q -t ext4 -E lazy_itable_init=0 -d root disk.raw 2G
chmod -R u+w root
rm -r root initramfs
