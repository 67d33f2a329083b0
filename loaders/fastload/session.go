package fastload

import (
	"cmp"
	"context"

	"ampsim/internal/dberr"
	"ampsim/loaders/session"
	"ampsim/parsing-engine/syntax"
)

// The system name is only ever logged: scripts name production hosts.
func (c logon) run(ctx context.Context, in *interpreter) error {
	in.afterSecret = true
	if in.session != nil {
		return misused("The script is logged on already.", "Remove this LOGON.")
	}
	cluster, err := in.env.Cluster(ctx)
	if err != nil {
		return err
	}
	who := session.Credentials{User: c.user, Password: c.password, ANSIDate: in.dateForm.ansi}
	in.session, err = session.Logon(ctx, cluster, who, func(notice string) { in.log.message("%s", notice) })
	if err != nil {
		return err
	}
	if in.options.encrypt {
		in.log.message("-y has no effect: the cluster decides whether connections are encrypted")
	}
	in.log.message("Number of FastLoad sessions connected = %d", in.sessionCount())
	in.log.message("FDL4808 LOGON successful")
	return nil
}

func (in *interpreter) sessionCount() int {
	amps := in.session.AMPs()
	return min(cmp.Or(in.options.sessions.most, in.sessions.most, amps), amps)
}

func (in *interpreter) needLogon() error {
	if in.session == nil {
		return misused("This command needs a session.", "Put LOGON user,password; before it.")
	}
	return nil
}

func (logoff) run(_ context.Context, in *interpreter) error {
	in.loggedOff = true
	return nil
}

func (c logonOption) run(_ context.Context, in *interpreter) error {
	in.afterSecret = true
	in.log.message("%s has no effect: the cluster checks the user and password of LOGON itself", c.name)
	return nil
}

func (c setSessions) run(_ context.Context, in *interpreter) error {
	in.sessions = c
	in.log.message("FDL4866 SESSIONS command accepted")
	return nil
}

func (c setTenacity) run(_ context.Context, in *interpreter) error {
	in.tenacity = c
	in.log.message("Tenacity Enabled: %d hour(s)", c.hours)
	return nil
}

func (c setSleep) run(_ context.Context, in *interpreter) error {
	in.sleep = c
	in.log.message("Sleep Minutes Set: %d minute(s)", c.minutes)
	return nil
}

func (c setDateForm) run(_ context.Context, in *interpreter) error {
	if in.session != nil {
		return misused("DATEFORM cannot follow LOGON.", "Move it before LOGON.")
	}
	in.dateForm = c
	in.log.message("Command completed successfully")
	return nil
}

func (c setCharset) run(_ context.Context, in *interpreter) error {
	in.charset = c
	in.log.message("Character set is %s", in.layout().Charset)
	return nil
}

func (c sqlStatement) run(ctx context.Context, in *interpreter) error {
	if err := in.needLogon(); err != nil {
		return err
	}
	_, err := in.session.Execute(ctx, c.text, nil)
	_, drop := c.tree.(*syntax.Drop)
	switch code := dberr.CodeOf(err); {
	case drop && (code == dberr.NoSuchObject || code == dberr.NoSuchDatabase):
		in.log.message("%s", headline(refusal(err)))
	case err != nil:
		return err
	default:
		in.log.message("Command completed successfully")
	}
	return nil
}
