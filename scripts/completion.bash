# Bash completion for the dirflame tools. It reads flags from --help, so it cannot fall behind.

_dirflame() {
    local tool=$1 word=$2 previous=$3 choices=
    local tags='ext fileset gid group modified pool size state type uid used user'
    case ${tool##*/}:$previous in
    *:--value) choices='kb files bytes' ;;
    *:--escape) choices='auto backslash percent none' ;;
    *:--links) choices='once each' ;;
    *:--sort) choices='name size' ;;
    iohist:--by) choices='device type' ;;
    *:--by) choices="age $tags" ;;
    *:--tag) choices="all none file $tags" ;;
    *:--split) choices='fileset group user' ;;
    dirtop:--format) choices='table csv json prometheus paths' ;;
    dirquota:--format) choices='table csv json prometheus advice' ;;
    dirquota:--type) choices='fileset user group path' ;;
    dirtrend:--format) choices='table csv json svg' ;;
    gpfs-list2files:--format) choices='tsv csv json parquet' ;;
    gpfs-list2files:--change) choices='gone new moved recalled migrated changed' ;;
    iohist:--format) choices='text tsv' ;;
    dlm2timeline:--format) choices='svg tsv trace folded' ;;
    *) [[ $word != -* ]] || choices=$("$tool" --help | grep -oE '^ +(-[[:alnum:]], )?--[a-z0-9-]+(, --[a-z-]+)?' | tr , ' ') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Each page in section 1 of the manual is a tool's. scripts/install replaces the last line with their names.
_dirflame_register() {
    local page name
    for page; do
        name=${page##*/}
        complete -o default -F _dirflame "${name%.1}"
    done
}

_dirflame_register "$(dirname -- "${BASH_SOURCE[0]}")"/../man/*.1
