# Bash completion for the dirflame tools. It reads flags from --help, so it cannot fall behind.

_dirflame() {
    local tool=$1 word=$2 previous=$3 choices=
    case ${tool##*/}:$previous in
    *:--value) choices='kb files bytes' ;;
    *:--escape) choices='auto backslash percent none' ;;
    *:--links) choices='once each' ;;
    *:--sort) choices='name size' ;;
    gpfs-list2dir:--by) choices='user group uid gid fileset pool age size' ;;
    iohist:--by) choices='device type' ;;
    dirtop:--format) choices='table csv json prometheus' ;;
    iohist:--format) choices='text tsv' ;;
    dlm2timeline:--format) choices='svg tsv trace folded' ;;
    *) [[ $word != -* ]] || choices=$("$tool" --help | grep -oE '^ +(-[[:alnum:]], )?--[a-z-]+(, --[a-z-]+)?' | tr , ' ') ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _dirflame gpfs-list2dir dirsum dir2folded folded2svg dirtop dirdiff diranon dir2ncdu \
    perf2folded iohist dlm2timeline
