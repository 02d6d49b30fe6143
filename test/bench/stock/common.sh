inputs=$PWD/inputs
# One SSH connection serves every command, as it does for pcloud.
export GIT_SSH_COMMAND="ssh -i $inputs/admin_key -o UserKnownHostsFile=$inputs/known_hosts -o ControlMaster=auto -o ControlPersist=5m -o ControlPath=$PWD/ssh.sock"

soft() { $GIT_SSH_COMMAND "git@$GIT_IP" "$@"; }

encrypt() {
  sops --encrypt --age "$(<"$inputs/age.recipient")" --encrypted-regex '^(data|stringData)$' \
    --input-type yaml --output-type yaml /dev/stdin
}

# The folder, then the message.
push() {
  git -C "$1" add --all
  git -C "$1" commit --quiet --message "$2"
  git -C "$1" push --quiet origin main
}

# The folder, then the repo's name.
start_repo() {
  soft repo create "$2" --private
  git init --quiet --initial-branch main "$1"
  git -C "$1" remote add origin "ssh://git@$GIT_IP/$2"
}

# The user, which also names the key file.
add_user() {
  ssh-keygen -q -t ed25519 -N '' -f "$1.key"
  soft user create "$1" --key "'$(<"$1.key.pub")'"
}
