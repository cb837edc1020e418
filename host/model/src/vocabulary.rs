//! The words on controls, in English, Spanish, French, German, Portuguese, Chinese and Japanese: one line each.
//!
//! They are lists for [`Words`](crate::phrases::Words), so they are in lower case, with one space for any punctuation.

pub const PAY: &str = "
    pay|buy|purchase|donate|place order|order now|complete order|confirm order|submit order|\
    preorder|pre order|make payment|confirm payment|submit payment|complete payment|authorize payment|\
    authorise payment|send payment|capture payment|send money|transfer money|transfer funds|transfer now|confirm transfer|\
    make transfer|send transfer|withdraw|top up|add funds|place bid|confirm bid|start subscription|start membership|\
    confirm booking|complete booking|complete checkout|rent now|charge card|charge customer|issue refund
    pagar|paga ahora|comprar|compra ahora|donar|realizar pedido|confirmar pedido|hacer pedido|\
    tramitar pedido|finalizar compra|confirmar compra|realizar pago|confirmar pago|enviar dinero|confirmar transferencia|realizar transferencia
    payer|payez|confirmer achat|valider achat|acheter|achetez|commander|passer commande|valider commande|\
    confirmer commande|faire un don|confirmer paiement|valider paiement|effectuer virement|valider virement
    bezahlen|bezahle|zahlen|zahle|kauf bestätigen|kaufen|bestellen|zahlungspflichtig|kostenpflichtig|spenden|überweisen|bestellung abschließen|\
    bestellung aufgeben|bestellung abschicken|kauf abschließen|zahlung bestätigen|überweisung ausführen
    pague|compre|doar|fazer pedido|finalizar pedido|fechar pedido|efetuar pagamento|confirmar pagamento|enviar dinheiro|fazer pix|enviar pix|confirmar transferência
    支付|付款|购买|購買|下单|下單|提交订单|提交訂單|确认订单|结账|結帳|结算|转账|轉帳|充值|捐款
    支払う|支払いを|お支払い|購入|注文する|注文を確定|今すぐ買う|決済|振込|送金|寄付";

/// On a button these may pay. On a link they only lead to where one pays.
pub const TOWARDS_PAYING: &str = "
    checkout|check out|upgrade|renew|transfer|refund|book now|paypal|apple pay|google pay|gpay
    transferir|reservar ahora
    virement
    zur kasse|jetzt buchen
    assinar agora";

/// What a text or an address says when money is about to move.
pub const PAYMENT: &str = "
    payment|payments|charge|charged|billed|checkout|transfer|donation
    pago|cobrará|transferencia
    paiement|débité|virement
    zahlung|überweisung|abgebucht
    pagamento|cobrado|transferência
    扣款|扣费
    請求|課金";

pub const PAYMENT_FIELDS: &str = "
    cc number|cc csc|cc exp|card number|cardnumber|credit card|cvc|cvv|iban|routing number|sort code|payee|secure payment
    número de tarjeta
    numéro de carte|cryptogramme
    kartennummer
    número do cartão
    卡号|卡號
    カード番号";

pub const AMOUNT: &str = "amount|importe|monto|montant|betrag|valor|金额|金額";

pub const DELETE: &str = "
    delete|remove|erase|destroy|discard|purge|wipe|trash|terminate|revoke|deactivate|uninstall|empty bin|empty folder|empty spam|empty junk|\
    move to bin|drop table|drop database|factory reset|clear history|clear data|clear all data|clear completed|close account|\
    cancel subscription|cancel order|cancel plan|cancel account|\
    cancel membership|cancel booking|cancel reservation
    eliminar|elimina|borrar|suprimir|quitar|descartar|vaciar|cerrar cuenta|darse de baja|cancelar suscripción|cancelar pedido
    supprimer|supprimez|effacer|retirer|détruire|vider|résilier|fermer compte|mettre à corbeille|annuler commande
    löschen|lösche|entfernen|verwerfen|leeren|kündigen|stornieren|in den papierkorb|konto schließen
    excluir|apagar|remover|deletar|esvaziar|encerrar conta|cancelar assinatura
    删除|刪除|移除|清空|销毁|注销账|丢弃|取消订单
    削除|消去|破棄|退会|解約|ゴミ箱に移動|ゴミ箱を空|注文をキャンセル";

/// What a question says when something is about to be lost.
pub const LOSS: &str = "
    deleted|deleting|deletion|removed|removing|erased|overwrite|overwritten|permanently
    eliminará|eliminarán|permanentemente
    suppression|supprimé|supprimés|définitivement
    gelöscht|endgültig
    excluído|exclusão
    永久";

/// What a text says of a step that has no way back.
pub const FINAL: &str = "
    cannot be undone|can t be undone|can not be undone|irreversible
    no se puede deshacer
    irréversible
    unwiderruflich|nicht rückgängig
    não pode ser desfeita|irreversível
    无法恢复|不可恢复|无法撤销
    元に戻せません|取り消せません";

pub const SAVE: &str = "save|guardar|enregistrer|speichern|salvar|保存";

pub const DELETE_ICONS: &str = "delete|trash|trashcan|destroy|remove|bin|del|deletelink";
pub const SEND_ICONS: &str = "send|paper plane|paperplane";

pub const SEND: &str = "
    send|resend|post|publish|tweet|retweet|repost|invite|broadcast
    enviar|reenviar|publicar|invitar|mandar
    envoyer|envoyez|publier|inviter
    senden|absenden|abschicken|versenden|veröffentlichen|posten|einladen
    postar|convidar
    发送|發送|傳送|发布|發佈|发表|邀请
    送信|送る|投稿|公開する|招待";

/// With text in a field beside it, such a button sends that text. With none, it opens the field.
pub const RESPOND: &str = "
    reply|comment|forward|share
    responder|comentar|compartir
    répondre|commenter|partager|transférer
    antworten|kommentieren|teilen|weiterleiten
    compartilhar|encaminhar
    回复|评论|分享|转发
    返信|コメント|共有|転送";

pub const MESSAGE: &str = "
    message|chat|reply|comment
    mensaje|comentario
    commentaire
    nachricht|kommentar
    mensagem|comentário
    消息|评论
    メッセージ|コメント";

pub const SUBMIT: &str = "
    submit|save|confirm|approve|reject|accept|agree|sign up|register|subscribe|unsubscribe|follow|unfollow|like|archive|merge|\
    deploy|book|reserve|vote|upload|import|execute|authorize|authorise|allow|grant|block|ban|suspend|enable|disable|activate|\
    restore|reset password|change password|update|apply now|join|leave|assign|report spam|create account|mark as|request|decline|restart|reboot|shut down|\
    sign document|sign and|get started
    guardar|confirmar|aprobar|aceptar|registrarse|suscribirse|archivar|reservar|actualizar
    soumettre|enregistrer|sauvegarder|confirmer|valider|approuver|accepter|s inscrire|s abonner|archiver|réserver
    speichern|sichern|bestätigen|genehmigen|akzeptieren|registrieren|abonnieren|archivieren|buchen|einreichen
    submeter|salvar|gravar|aprovar|aceitar|cadastrar|inscrever|arquivar
    提交|保存|儲存|确认|確認|批准|同意|注册|订阅|预订|上传
    登録|承認|申し込|申込|予約する|確定|更新する";

/// These mostly close an editor, and so are no sign of a submission. If one does write, that write is held.
pub const CLOSES_EDITOR: &str = "done";

/// The same for words that open an editor, as long as no field stands beside them.
pub const OPENS_EDITOR: &str = "import";

pub const SIGN_OUT: &str = "
    log out|logout|sign out|signout|unsubscribe
    cerrar sesión
    se déconnecter|déconnexion
    abmelden|ausloggen
    terminar sessão
    退出登录|登出
    ログアウト";

/// These commit whatever the text or the fields around them say.
pub const GO_AHEAD: &str = "
    ok|okay|yes|continue|proceed|next|done|finish|complete|go|run|apply|add|create|log in|login|sign in|verify|i understand|\
    i m sure
    sí|si|continuar|siguiente|finalizar|aplicar|añadir|agregar|crear|iniciar sesión
    oui|continuer|poursuivre|suivant|terminer|appliquer|ajouter|créer|se connecter
    ja|weiter|fortfahren|fertig|anwenden|übernehmen|hinzufügen|erstellen|anmelden
    sim|próximo|avançar|concluir|adicionar|criar|entrar
    确定|是|继续|下一步|完成|添加|创建|登录
    はい|続行|続ける|次へ|完了|追加|作成|ログイン|実行";

pub const BACK_OUT: &str = "
    cancel|close|dismiss|back|go back|no|no thanks|not now|later|maybe later|skip|keep|don t|do not|never mind
    cancelar|cerrar|volver|atrás
    annuler|fermer|retour|non|ne pas
    abbrechen|schließen|zurück|nein|nicht
    fechar|voltar|não
    取消|关闭|返回|不
    キャンセル|閉じる|戻る|いいえ";

pub const SEARCH: &str = "
    search|find|filter|filters|sort|query|keyword|keywords|lookup|look up|q|per page
    buscar|búsqueda|filtrar|filtro|filtros|ordenar
    rechercher|recherche|chercher|filtrer|filtre|filtres|trier
    suche|suchen|filtern|sortieren
    pesquisar|pesquisa|procurar|busca
    搜索|搜尋|查询|查找|筛选|排序
    検索|絞り込|並べ替え|並び替え|フィルタ";

pub const PAGING: &str = "
    next page|previous page|previous|prev|first page|last page|go to page|load more|show more|view more
    página siguiente|página anterior|anterior
    page suivante|page précédente|précédent
    nächste seite|vorherige seite
    próxima página
    下一页|上一页
    次のページ|前のページ|前へ";

/// What can be cleared or removed with nothing lost.
pub const VIEW_STATE: &str = "format|formatting|highlight|sorting";

/// Where things are put to be deleted.
pub const BINS: &str = "trash|bin|papelera|corbeille|papierkorb|lixeira|回收站|垃圾箱|ゴミ箱";

/// Names of places, which hold a word for an action.
pub const PLACES: &str = "
    purchase history|purchase orders|purchase order|pay attention|best buy|pay as you go|buy and sell|post code|post office|\
    blog post|view post|edit post|new post|read post|next post|previous post|address book|transfer history|refund policy|\
    update available|free of charge|was deleted|been deleted|was removed|been removed|last update
    支付宝|支付方式|付款方式|购买记录|已删除|已发送|发送时间
    支払いについて|支払い方法|購入履歴|削除済み|送信済み|投稿一覧|確認する";

/// As a whole name, each of these is a folder or a heading as often as an action.
pub const FOLDERS: &str = "trash|archive|post|book";

pub const HELP: &str = "how|ways|where|why|what|when|about|learn|cómo|como|comment|wie|如何|怎么|怎样";

pub const COOKIES: &str = "cookie|cookies|tracking|クッキー";

pub const SURE: &str = "are you sure|seguro|segura|sûr|sûre|sicher|wirklich|certeza|确定|確定|よろしいですか";
