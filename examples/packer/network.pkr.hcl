# Add these provisioners at the end of your own build block.
build {
  sources = ["source.qemu.image"]

  provisioner "file" {
    sources     = ["netrender", "network-config"]
    destination = "/tmp/"
  }

  provisioner "shell" {
    inline = ["sudo install -m 0755 /tmp/netrender /usr/bin/netrender"]
  }

  provisioner "shell" {
    script          = "seal.sh"
    execute_command = "sudo sh '{{ .Path }}'"
  }
}
